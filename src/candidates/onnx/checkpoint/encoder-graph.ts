import { InputError } from '../../../core/support/errors.js';
import { ELEMENT, Graph } from './graph.js';
import { fusedParts, singleTextParts } from './layer-parts.js';
import { readSafetensors, type Weights } from './safetensors.js';

export interface GraphSettings {
  quantised: boolean;
  /** Quantises with one scale for a whole text, so the graph takes one text at a time. */
  singleText?: true;
  /** The layers whose token vectors are concatenated. 0 is the embedding layer. The default is the last. */
  layers?: readonly number[];
}

/** What each architecture calls the parts of its attention, and its first position. */
const ARCHITECTURES = {
  bert: {
    projections: ['self.query', 'self.key', 'self.value'],
    output: 'output.dense',
    norm: 'output.LayerNorm',
    firstPosition: 0,
  },
  mpnet: {
    projections: ['attn.q', 'attn.k', 'attn.v'],
    output: 'attn.o',
    norm: 'LayerNorm',
    firstPosition: 2,
  },
};

/** Writes a BERT or MPNet checkpoint as an ONNX model. */
export async function encoderGraph(
  path: string,
  config: Record<string, unknown>,
  { quantised, singleText, layers = [Number(config.num_hidden_layers)] }: GraphSettings,
): Promise<Uint8Array> {
  const type = architectureOf(config, layers);
  const names = ARCHITECTURES[type];
  const read = await readSafetensors(path, `${type}.`);
  const graph = new Graph();
  const source = { graph, read, epsilon: Number(config.layer_norm_eps ?? 1e-12) };
  const parts = singleText ? singleTextParts(source) : fusedParts(source, quantised);
  const ids = graph.input('input_ids', ELEMENT.int64);
  const width = graph.op('Gather', [graph.op('Shape', [ids]), graph.integers(1)]);
  const places = graph.op('Range', [graph.integers(0), width, graph.integers(1)]);
  const positions = positionTable(read, type);
  const bias = type === 'mpnet' ? [relativeBias(graph, read, places, positions.dims[0]!)] : [];

  let x = parts.addAndNorm(
    graph.op('Gather', [graph.weights(read('embeddings.word_embeddings.weight')), ids]),
    graph.op('Gather', [graph.weights(positions), places]),
    'embeddings.LayerNorm',
  );
  const states = [x];
  for (let layer = 0; layer < Math.max(...layers); layer++) {
    const own = `encoder.layer.${layer}`;
    const attention = (name: string): string => `${own}.attention.${name}`;
    const attended = parts.attend(
      x,
      names.projections.map(attention),
      Number(config.num_attention_heads),
      bias,
    );
    x = parts.addAndNorm(attended, x, attention(names.norm), attention(names.output));

    const wide = parts.expand(x, `${own}.intermediate.dense`);
    x = parts.addAndNorm(wide, x, `${own}.output.LayerNorm`, `${own}.output.dense`);
    states.push(x);
  }
  const wanted = layers.map((layer) => states[layer]!);
  return graph.encode('token_embeddings', graph.op('Concat', wanted, { axis: 2 }));
}

export function architectureOf(
  config: Record<string, unknown>,
  layers: readonly number[] = [],
): keyof typeof ARCHITECTURES {
  const { model_type: type, hidden_act: activation, num_hidden_layers: depth } = config;
  const absolute = (config.position_embedding_type ?? 'absolute') === 'absolute';
  if ((type !== 'bert' && type !== 'mpnet') || activation !== 'gelu' || !absolute) {
    throw new InputError({
      message: `Safetensors are read only for plain BERT and MPNet, and this is "${String(type)}" with "${String(activation)}".`,
      hint: 'Export the model to ONNX, such as with "optimum-cli export onnx", and name that folder.',
    });
  }
  if (!(Math.max(...layers) <= Number(depth))) {
    throw new InputError({
      message: `"layers" names layer ${Math.max(...layers)}, but the model has ${String(depth)}.`,
      hint: `Use numbers from 0 to ${String(depth)}.`,
    });
  }
  return type;
}

/** What is added to the token at each place. A single text has BERT's first token type throughout. */
function positionTable(read: (name: string) => Weights, type: keyof typeof ARCHITECTURES): Weights {
  const { dims, values } = read('embeddings.position_embeddings.weight');
  const size = dims[1]!;
  const used = values.subarray(ARCHITECTURES[type].firstPosition * size);
  if (type === 'bert') {
    const types = read('embeddings.token_type_embeddings.weight').values;
    for (let at = 0; at < used.length; at++) used[at]! += types[at % size]!;
  }
  return { dims: [used.length / size, size], values: used };
}

/** MPNet adds to each attention score a number that depends on the head and on the distance. */
function relativeBias(
  graph: Graph,
  read: (name: string) => Weights,
  places: string,
  longest: number,
): string {
  const { dims, values } = read('encoder.relative_attention_bias.weight');
  const [heads, span] = [dims[1]!, 2 * longest + 1];
  const table = Float32Array.from({ length: heads * span }, (_, at) => {
    return values[bucketOf((at % span) - longest) * heads + Math.floor(at / span)]!;
  });
  const offsets = graph.op('Sub', [
    graph.op('Add', [places, graph.integers(longest)]),
    graph.op('Unsqueeze', [places, graph.integers([1])]),
  ]);
  return graph.op('Gather', [graph.constant(table, [1, heads, span]), offsets], { axis: 2 });
}

/** 16 buckets a direction: one for each distance under 8, then two for each doubling. */
function bucketOf(offset: number): number {
  const distance = Math.abs(offset);
  const bucket = distance < 8 ? distance : 8 + Math.floor(2 * Math.log2(distance / 8));
  return Math.min(bucket, 15) + (offset > 0 ? 16 : 0);
}
