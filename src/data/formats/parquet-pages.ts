import { crc32 } from 'node:zlib';
import type { FileMetaData } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { checkUnpacked } from '../check-limits.js';

/** A run of equal values takes a few bytes in the file, and about this much each in memory. */
const BYTES_PER_VALUE = 16;

/** Adds up what reading would allocate, from the pages themselves: the footer's totals can lie. */
export function checkPages(buffer: ArrayBuffer, metadata: FileMetaData, file: string): void {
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
