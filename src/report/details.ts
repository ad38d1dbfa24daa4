import type { GateChoice } from '../analysis/gate/comparison.js';
import type { ItemTable } from '../analysis/inspect/item-table.js';
import type { Form } from '../run/manifest.js';

/** Where a report lies. That decides which files it links to, and which commands work there. */
export interface Location {
  /** `copy` is a folder that holds only the summary and the reports of a run that is elsewhere. */
  form: Form | 'run' | 'copy';
  /** The dataset or the recorded answers are local files, which cannot be downloaded. */
  localData: boolean;
  /** The candidates that need code or model files that no bundle holds. */
  unbundled: string[];
  /** The page or file of a public dataset. */
  datasetUrl?: string;
  /** The folders of the site's other studies of the same gate. */
  related?: string[];
}

export interface GateStep {
  label: string;
  /** The flags of `prereg compare` that choose this step, each with a space before it. */
  flags: string;
}

export interface GateControl {
  name: string;
  steps: GateStep[];
  /** The step that the spec declares. */
  initial: number;
}

/** The results of `prereg compare` at each position of the controls. */
export interface GateScenarios {
  /** The flags that every command needs. */
  flags: string;
  controls: GateControl[];
  /**
   * By the steps of the budget, the limit and the threshold, joined by commas. Only one of the last
   * two can differ from the spec.
   */
  choices: Map<string, GateChoice>;
}

/** What a report shows besides its summary. */
export interface ReportDetails {
  location?: Location;
  /** By item id: the text and labels of the most confident errors. Absent from a report without data. */
  errors?: Record<string, { text: string; labels: Record<string, string> }>;
  gates?: GateScenarios;
  items?: ItemTable;
  /** Why the page has no explorer, if it is because the run is too large. */
  tooLarge?: string;
}

/** The address of a file of a study, from its site's folder. */
export const studyPath = (name: string, file: string): string =>
  `${encodeURIComponent(name).replaceAll('(', '%28').replaceAll(')', '%29')}/${file}`;

/** The placeholder for a folder that only the reader knows. */
export const DATA_FLAG = ' --data DATA';

/** What a command that reads the run needs in this place. */
export function dataFlag(location: Location | undefined): string {
  return location?.form === 'without-data' && location.localData ? DATA_FLAG : '';
}
