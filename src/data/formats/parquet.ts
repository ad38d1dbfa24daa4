import { crc32, gunzipSync } from 'node:zlib';
import {
  parquetMetadata,
  parquetReadObjects,
  parquetSchema,
  type Compressors,
  type FileMetaData,
} from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { InputError } from '../../core/support/errors.js';
import type { Json } from '../../core/support/json.js';
import { loadZstd } from '../../core/support/zstd.js';
import { damaged } from '../bytes.js';
import { checkRowSize, checkUnpacked } from '../check-limits.js';
import type { TableBuilder } from '../table-builder.js';
import { cellText } from '../table.js';
import { classNames, featuresOf, parquetCell, unsupportedType } from './parquet-cells.js';

const CODECS = new Set(['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'ZSTD']);
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export async function readParquet(bytes: Buffer, table: TableBuilder): Promise<void> {
  try {
    await readRows(new Uint8Array(bytes).buffer, table);
  } catch (error) {
    throw damaged(table.file, 'Parquet', error);
  }
}

async function readRows(buffer: ArrayBuffer, table: TableBuilder): Promise<void> {
  const { file } = table;
  const metadata = parquetMetadata(buffer);
  const chunks = metadata.row_groups.flatMap((group) => group.columns.map((one) => one.meta_data!));
  const compressors = await compressorsFor(new Set(chunks.map(({ codec }) => codec)), file);
  checkPages(buffer, metadata, file);

  const features = featuresOf(metadata);
  const parsers = { stringFromBytes: (text?: Uint8Array) => text && utf8.decode(text) };
  const reading = { file: buffer, metadata, compressors, parsers, utf8: false };
  const columns = parquetSchema(metadata).children.filter((column) => {
    const { name } = column.element;
    const type = unsupportedType(column);
    if (type === undefined || !table.names.isUsed(name)) return type === undefined;
    const message = `column "${name}" has the Parquet type ${type}, which is not supported`;
    throw new InputError({ file, message, hint: 'Store it as text or as a number.' });
  });
  const names = columns.map(({ element }) => element.name);
  const used = names.map((name) => table.names.isUsed(name));
  table.setHeader(names);
  names.forEach((name, at) => {
    const classes = classNames(features[name]);
    if (classes) table.setClasses(at, classes);
  });
  let [line, unpacked] = [0, 0];
  for (const group of metadata.row_groups) {
    const range = { rowStart: line, rowEnd: line + Number(group.num_rows) };
    const options = { ...reading, ...range, columns: names };
    for (const row of await parquetReadObjects(options)) {
      const place = { file, line: ++line };
      let size = 0;
      // A dictionary can repeat one long value in any number of rows.
      const count = (cell: Json): void => {
        const { length } = cellText(cell);
        checkRowSize((size += length), place);
        checkUnpacked((unpacked += length), buffer.byteLength, file);
      };
      const cells = columns.map((schema, at) => {
        const column = schema.element.name;
        return parquetCell(row[column], schema, features[column], {
          place,
          column,
          count,
          used: used[at]!,
        });
      });
      table.add(cells, line);
    }
  }
  if (line !== Number(metadata.num_rows))
    throw new Error(`it declares ${metadata.num_rows} rows, and holds ${line}`);
}

/** Each decompressor stops at the page's declared size, which `checkPages` has checked. */
async function compressorsFor(codecs: Set<string>, file: string): Promise<Compressors> {
  const unknown = [...codecs].find((codec) => !CODECS.has(codec));
  if (unknown !== undefined) {
    const message = `Parquet compressed with ${unknown} is not supported`;
    throw new InputError({ file, message, hint: 'Write it with snappy, gzip or zstd.' });
  }
  return {
    GZIP: (page, size) => new Uint8Array(gunzipSync(page, { maxOutputLength: size || 1 })),
    ZSTD: codecs.has('ZSTD') ? await loadZstd() : undefined,
  };
}

/** A run of equal values takes a few bytes in the file, and about this much each in memory. */
const BYTES_PER_VALUE = 16;

/** Adds up what reading would allocate, from the pages themselves: the footer's totals can lie. */
function checkPages(buffer: ArrayBuffer, metadata: FileMetaData, file: string): void {
  let unpacked = 0;
  const count = (size: number): void => {
    if (!(size >= 0)) throw new Error('a page has no valid size');
    checkUnpacked((unpacked += size), buffer.byteLength, file);
  };
  for (const group of metadata.row_groups) {
    count(Number(group.num_rows) * BYTES_PER_VALUE);
    for (const { meta_data: chunk } of group.columns) {
      const start = Number(chunk!.dictionary_page_offset || chunk!.data_page_offset);
      const view = new DataView(buffer, start, Number(chunk!.total_compressed_size));
      const reader = { view, offset: 0 };
      let values = 0;
      while (reader.offset < view.byteLength - 1) {
        const header = parquetHeader(reader);
        const data = header.data_page_header ?? header.data_page_header_v2;
        values += data?.num_values ?? 0;
        count(header.uncompressed_page_size);
        count(((data ?? header.dictionary_page_header)?.num_values ?? 0) * BYTES_PER_VALUE);
        const page = new Uint8Array(buffer, start + reader.offset, header.compressed_page_size);
        if (header.crc !== undefined && header.crc >>> 0 !== crc32(page))
          throw new Error('a page fails its checksum');
        reader.offset += page.length;
      }
      if (values !== Number(chunk!.num_values) || values < Number(group.num_rows))
        throw new Error(`column "${chunk!.path_in_schema.join('.')}" lacks values`);
    }
  }
}
