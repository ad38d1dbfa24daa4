import type { CandidateContext } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import type { WithFields } from '../fields/fields-schema.js';
import { fieldWindow, type Window } from '../fields/token-window.js';
import type { Embedder } from '../onnx/embedder.js';
import { cached } from './cache.js';
import {
  fitLayout,
  stateMeasurer,
  textsOf,
  type FieldLayout,
  type LayoutConfig,
} from './field-layout.js';
import { cosine, type Row } from './linear.js';
import {
  numberScaling,
  scaled,
  sideBySide,
  vectorScaling,
  type Featuriser,
  type Scaling,
} from './method.js';

/** An embedding of each text field, beside the state's numbers, as plain data. */
export interface FieldVectors {
  layout: FieldLayout;
  /** Each field that is embedded: the text fields, and any other that is in a pair. */
  windows: [string, Window][];
  vectors: Scaling[];
  numbers: Scaling;
}

interface Embedded {
  state: State;
  vectors: Map<string, Float32Array>;
}

export async function fitFieldVectors(
  embedder: Embedder,
  config: LayoutConfig & WithFields,
  { name, train, pool, progress }: CandidateContext,
): Promise<{ fitted: FieldVectors; rows: Row[]; features: number }> {
  const states = train.map(({ state }) => state);
  const layout = fitLayout(states, config);
  const names = new Set([...layout.texts, ...layout.pairs.flatMap(({ fields }) => fields)]);
  const windows = [...names].map((field): [string, Window] => [field, fieldWindow(config, field)]);
  const embedded = states.map((state): Embedded => ({ state, vectors: new Map() }));
  for (const [field, window] of windows) {
    const texts = [...new Set(textsOf(pool ?? states, field))];
    const report = (done: number): void =>
      progress({ task: `${name}: embedding ${field}`, done, total: texts.length });
    const vectors = await cached('embeddings', [embedder.key, window, texts], () =>
      embedder.embedAll(texts, report, window),
    );
    const byText = new Map(texts.map((text, at) => [text, vectors[at]!]));
    textsOf(states, field).forEach((text, at) =>
      embedded[at]!.vectors.set(field, byText.get(text)!),
    );
  }
  const fitted = {
    layout,
    windows,
    vectors: layout.texts.map((field) => {
      const own = embedded.map(({ vectors }) => vectors.get(field)!);
      return vectorScaling(own, 1 / layout.texts.length);
    }),
    numbers: numberScaling(embedded.map(measurer(layout))),
  };
  const { rowOf, features } = vectorFeaturiser(fitted);
  return { fitted, rows: embedded.map(rowOf), features };
}

export async function embedFields(
  embedder: Embedder,
  { windows }: FieldVectors,
  state: State,
): Promise<Embedded & { truncated: boolean }> {
  const embedded = { state, vectors: new Map<string, Float32Array>(), truncated: false };
  for (const [field, window] of windows) {
    const { vector, truncated } = await embedder.embed(textsOf([state], field)[0]!, window);
    embedded.vectors.set(field, vector);
    embedded.truncated ||= truncated;
  }
  return embedded;
}

export function vectorFeaturiser({ layout, vectors, numbers }: FieldVectors): Featuriser<Embedded> {
  const measure = measurer(layout);
  const sizes = [...vectors, numbers].map(({ centre }) => centre.length);
  return {
    features: sizes.reduce((a, b) => a + b),
    rowOf(item) {
      const blocks = layout.texts.map((field, at) =>
        scaled(item.vectors.get(field)!, vectors[at]!),
      );
      return sideBySide([...blocks, scaled(measure(item), numbers)], sizes);
    },
  };
}

function measurer(layout: FieldLayout): (item: Embedded) => number[] {
  const measure = stateMeasurer(layout);
  return ({ state, vectors }) => [
    ...measure(state),
    ...layout.pairs.map(({ fields: [a, b] }) => cosine(vectors.get(a)!, vectors.get(b)!)),
  ];
}
