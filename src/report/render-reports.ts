import type { Summary } from '../analysis/summary/summary.js';
import { buildDocument } from './build-document.js';
import type { ReportDetails } from './details.js';
import { htmlPage } from './html/page.js';
import { figureFiles, markdownReport } from './markdown.js';

/**
 * File name to content: report.md, report.html and figures/NAME.svg. Without `details` they hold no
 * dataset text and no item's label. The same input gives the same bytes on any machine.
 */
export async function renderReports(
  summary: Summary,
  details: ReportDetails = {},
): Promise<Record<string, string>> {
  const { drawFigure, svgFile } = await import('./draw/draw-figure.js');
  const document = buildDocument(summary, 'full', details);
  const files = [...figureFiles(document)];
  const drawings = new Map(files.map(([figure]) => [figure, drawFigure(figure)]));
  return {
    'report.md': markdownReport(summary, details),
    'report.html': htmlPage(document, drawings),
    ...Object.fromEntries(
      files.map(([figure, path]) => [path, svgFile(figure.title, drawings.get(figure)!)]),
    ),
  };
}
