import { InputError } from '../../../core/support/errors.js';
import type { Dtype } from '../layout.js';
import { ELEMENT, Graph } from './graph.js';
import { fusedParts, unpaddedParts } from './layer-parts.js';
import { readSafetensors, type Weights } from './safetensors.js';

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

export interface Checkpoint {
  /** A row for each token. It stays outside the graphs, which would each copy it. */
  words: Weights;
  /** For each of `layers`, writes the ONNX model that leads from the one before it to its vectors. */
  graphs: (() => Uint8Array)[];
}

/** Reads a BERT or MPNet checkpoint. Layer 0 is the embedding layer, and the default is the last. */
export function readCheckpoint(
  path: string,
  config: Record<string, unknown>,
  dtype: Dtype,
  layers: readonly number[] = [Number(config.num_hidden_layers)],
): Checkpoint {
  const type = architectureOf(config, layers);
  const names = ARCHITECTURES[type];
  const read = readSafetensors(path, `${type}.`);
  const positions = positionTable(read, type);

  const graphOf = (from: number | undefined, to: number): Uint8Array => {
    const graph = new Graph();
    const source = { graph, read, epsilon: Number(config.layer_norm_eps ?? 1e-12) };
    const parts =
      dtype === 'w8a8' || dtype === 'int8'
        ? unpaddedParts(source, dtype === 'w8a8')
        : fusedParts(source, dtype === 'q8');
    let x = graph.input('vectors', ELEMENT.float32);
    const width = graph.op('Gather', [graph.op('Shape', [x]), graph.integers(1)]);
    const places = graph.op('Range', [graph.integers(0), width, graph.integers(1)]);
    const bias = type === 'mpnet' ? [relativeBias(graph, read, places, positions.dims[0]!)] : [];
    if (from === undefined) {
      const placed = graph.op('Gather', [graph.weights(positions), places]);
      x = parts.addAndNorm(x, placed, 'embeddings.LayerNorm');
    }
    for (let layer = from ?? 0; layer < to; layer++) {
      const own = `encoder.layer.${layer}`;
      const attention = (name: string): string => `${own}.attention.${name}`;
      const heads = Number(config.num_attention_heads);
      const attended = parts.attend(x, names.projections.map(attention), heads, bias);
      x = parts.addAndNorm(attended, x, attention(names.norm), attention(names.output));
      const wide = parts.expand(x, `${own}.intermediate.dense`, attention(names.norm));
      x = parts.addAndNorm(wide, x, `${own}.output.LayerNorm`, `${own}.output.dense`);
    }
    return graph.encode('token_embeddings', x);
  };
  return {
    words: read('embeddings.word_embeddings.weight'),
    graphs: layers.map((layer, at) => () => graphOf(layers[at - 1], layer)),
  };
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
