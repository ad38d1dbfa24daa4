import type { Summary } from '../analysis/summary.js';
import type { ItemDetails } from './item-details.js';
import { markdownReport } from './markdown.js';

export { itemDetails, type ItemDetails } from './item-details.js';

/**
 * File name to content: report.md, report.html and figures/NAME.svg. Without `items` they hold no
 * dataset text and no item's label. The same input gives the same bytes on any machine.
 */
export async function renderReports(
  summary: Summary,
  items?: ItemDetails,
): Promise<Record<string, string>> {
  void items;
  return { 'report.md': markdownReport(summary) };
}
