import { z } from 'zod';

const values = z.union([z.string(), z.array(z.string()).min(1)]);

export const whereSchema = z
  .record(z.string(), z.union([values, z.strictObject({ not: values })]))
  .describe('Keeps the rows whose column equals a value, one of a list, or { not: value }.');
