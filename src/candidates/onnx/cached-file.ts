import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, readFile, stat } from 'node:fs/promises';
import { writeAtomically } from '../../core/support/files.js';
import { hashFile } from '../../core/support/hash.js';

/** A downloaded file's SHA-256 is kept beside it, under its name with this suffix. */
export const CHECKSUM = '.sha256';
/** Smaller files are quick to hash, and may be rewritten within one tick of the file system's clock. */
const WORTH_REMEMBERING = 2 ** 22;

const hashes = new Map<string, Promise<string>>();

/** The SHA-256 of a model file. A large file is hashed once per process, unless it changes. */
export async function hashModelFile(path: string): Promise<string> {
  const { size, ino, ctimeNs } = await stat(path, { bigint: true });
  if (size < WORTH_REMEMBERING) return hashFile(path);
  const key = [path, size, ino, ctimeNs].join('\n');
  if (!hashes.has(key)) hashes.set(key, hashFile(path));
  return hashes.get(key)!;
}

export async function recordChecksum(path: string): Promise<void> {
  await writeAtomically(path + CHECKSUM, await hashModelFile(path));
}

/**
 * Whether a file in the cache is still what was downloaded. A file that was copied in by hand has
 * no checksum. It is compared with the hub's ETag if that can be had, and otherwise only its
 * structure is checked.
 */
export async function isIntact(path: string, hubTag: () => Promise<string>): Promise<boolean> {
  const recorded = await readFile(path + CHECKSUM, 'utf8').catch(() => undefined);
  if (recorded !== undefined) return recorded.trim() === (await hashModelFile(path));
  if (!(await isWellFormed(path))) return false;
  const tag = /\b([\da-f]{40}|[\da-f]{64})\b/.exec(await hubTag().catch(() => ''))?.[1];
  if (tag === undefined) return true;
  // The hub tags large files with their SHA-256, and small ones with their Git object id.
  if (tag !== (await (tag.length === 64 ? hashModelFile(path) : gitObjectId(path)))) return false;
  await recordChecksum(path).catch(() => {});
  return true;
}

/** Detects a file that was cut short or overwritten, from the lengths that its format records. */
export async function isWellFormed(path: string): Promise<boolean> {
  const file = await open(path);
  const read = async (position: number, length: number): Promise<Buffer> =>
    (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
  try {
    const { size } = await file.stat();
    if (path.endsWith('.json')) JSON.parse((await file.readFile('utf8')).trimStart());
    if (path.endsWith('.safetensors')) return (await safetensorsLength(read, size)) === size;
    if (path.endsWith('.onnx')) return size > 0 && (await protobufLength(read, size)) === size;
    return size > 0;
  } catch {
    return false;
  } finally {
    await file.close();
  }
}

type Read = (position: number, length: number) => Promise<Buffer>;

async function safetensorsLength(read: Read, size: number): Promise<number> {
  const length = Number((await read(0, 8)).readBigUInt64LE());
  if (length > size) return NaN;
  const header = JSON.parse(String(await read(8, length))) as Record<
    string,
    { data_offsets?: number[] }
  >;
  return (
    8 + length + Math.max(...Object.values(header).map((entry) => entry.data_offsets?.[1] ?? 0))
  );
}

/** Skips over a model's top-level fields, each of which is a number or has a length. */
async function protobufLength(read: Read, size: number): Promise<number> {
  let position = 0;
  const varint = async (): Promise<number> => {
    let [value, scale] = [0, 1];
    for (const byte of await read(position, 10)) {
      position++;
      value += (byte & 127) * scale;
      scale *= 128;
      if (byte < 128) break;
    }
    return value;
  };
  while (position < size) {
    const [tag, value] = [await varint(), await varint()];
    if (tag < 8 || (tag % 8 !== 0 && tag % 8 !== 2)) return NaN;
    if (tag % 8 === 2) position += value;
  }
  return position;
}

async function gitObjectId(path: string): Promise<string> {
  const hash = createHash('sha1').update(`blob ${(await stat(path)).size}\0`);
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
