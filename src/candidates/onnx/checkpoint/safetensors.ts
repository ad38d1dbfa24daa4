import { closeSync, openSync, readSync, statSync } from 'node:fs';

const LENGTH_BYTES = 8;

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

export interface Weights {
  dims: number[];
  values: Float32Array;
}

/** Returns a checkpoint's tensors by name. One saved with a task's head has `prefix` before each. */
export function readSafetensors(path: string, prefix: string): (name: string) => Weights {
  const { size } = statSync(path);
  const bytesAt = (from: number, to: number): Buffer<ArrayBuffer> => {
    if (!(to <= size)) throw new Error('it is cut short, or is not a safetensors file');
    const [file, bytes] = [openSync(path, 'r'), Buffer.alloc(to - from)];
    try {
      readSync(file, bytes, 0, bytes.length, from);
    } finally {
      closeSync(file);
    }
    return bytes;
  };
  const start = LENGTH_BYTES + Number(bytesAt(0, LENGTH_BYTES).readBigUInt64LE());
  const header = JSON.parse(String(bytesAt(LENGTH_BYTES, start))) as Record<string, Entry>;
  return (name) => {
    // Checkpoints that came from TensorFlow call a layer norm's weight gamma, and its bias beta.
    const older = name.replace(/Norm\.weight$/, 'Norm.gamma').replace(/Norm\.bias$/, 'Norm.beta');
    const entry = header[name] ?? header[prefix + name] ?? header[older] ?? header[prefix + older];
    if (entry === undefined) throw new Error(`it has no tensor ${name}`);
    const {
      dtype,
      shape,
      data_offsets: [from, to],
    } = entry;
    if (!['F32', 'F16', 'BF16'].includes(dtype))
      throw new Error(`${name} is ${dtype}, and only F32, F16 and BF16 are read`);
    const count = shape.reduce((product, length) => product * length, 1);
    if (to - from !== count * (dtype === 'F32' ? 4 : 2)) throw new Error(`${name} is cut short`);
    const stored = bytesAt(start + from, start + to);
    const values =
      dtype === 'F32' ? new Float32Array(stored.buffer) : widened(stored, dtype === 'F16' ? 10 : 7);
    return { dims: shape, values };
  };
}

/** Converts 16-bit floats. F16 has 10 fraction bits, and BF16 has 7. */
function widened(stored: Uint8Array, fractionBits: number): Float32Array {
  const values = new Float32Array(stored.length / 2);
  const exponents = 2 ** (15 - fractionBits);
  const one = 2 ** fractionBits;
  // The value of the last fraction bit, for each exponent. The largest means infinity or NaN.
  const units = Float64Array.from({ length: exponents }, (_, exponent) =>
    exponent === exponents - 1
      ? Infinity
      : 2 ** (Math.max(exponent, 1) - (exponents / 2 - 1)) / one,
  );
  for (let at = 0; at < values.length; at++) {
    const bits = stored[2 * at]! | (stored[2 * at + 1]! << 8);
    const exponent = (bits & 0x7fff) >> fractionBits;
    const magnitude = ((bits & (one - 1)) + (exponent > 0 ? one : 0)) * units[exponent]!;
    values[at] = bits & 0x8000 ? -magnitude : magnitude;
  }
  return values;
}
