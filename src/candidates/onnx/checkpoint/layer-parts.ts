import { ELEMENT, type Graph } from './graph.js';
import type { Weights } from './safetensors.js';

/** Adds the parts of a transformer layer to a graph. The names are those of the checkpoint. */
export interface LayerParts {
  attend(x: string, projections: string[], heads: number, positionBias: string[]): string;
  /** Applies a dense layer and GELU. */
  expand(x: string, dense: string): string;
  /** Applies a dense layer if one is named, adds `skip`, and normalises. */
  addAndNorm(x: string, skip: string, norm: string, dense?: string): string;
}

interface Source {
  graph: Graph;
  read: (name: string) => Weights;
  epsilon: number;
}

/**
 * The parts for `fp32` and `q8`, in ONNX Runtime's fused operators. Locks and gates rely on their
 * exact results: in `q8`, the least change alters how activations are rounded.
 */
export function fusedParts({ graph, read, epsilon }: Source, quantised: boolean): LayerParts {
  const multiply: Multiply = quantised ? multiplyBytes : multiplyFloats;
  const product = (x: string, dense: string): string => multiply(graph, x, read(`${dense}.weight`));
  const stored = (name: string): string => graph.weights(read(name));
  const mask = graph.op('Cast', [graph.input('attention_mask', ELEMENT.int64)], {
    to: ELEMENT.int32,
  });
  return {
    attend(x, projections, heads, positionBias) {
      const biases = Float32Array.from(
        projections.flatMap((name) => [...read(`${name}.bias`).values]),
      );
      const inputs = [...projections.map((name) => product(x, name)), graph.constant(biases), mask];
      return graph.op('com.microsoft.MultiHeadAttention', [...inputs, ...positionBias], {
        num_heads: heads,
      });
    },
    expand: (x, dense) =>
      graph.op('com.microsoft.BiasGelu', [product(x, dense), stored(`${dense}.bias`)]),
    addAndNorm(x, skip, norm, dense) {
      const constants = [`${norm}.weight`, `${norm}.bias`, ...(dense ? [`${dense}.bias`] : [])];
      return graph.op(
        'com.microsoft.SkipLayerNormalization',
        [dense ? product(x, dense) : x, skip, ...constants.map(stored)],
        { epsilon: { float: epsilon } },
      );
    },
  };
}

/**
 * The parts for `int8`, which takes one text at a time. It needs no attention mask, adds each bias
 * inside the integer product, and avoids SkipLayerNormalization, which is slower than its two steps.
 */
export function singleTextParts({ graph, read, epsilon }: Source): LayerParts {
  const apply = (x: string, ...denses: string[]): string[] =>
    multiplyWithTextScale(
      graph,
      x,
      denses.map((dense) => ({ weights: read(`${dense}.weight`), bias: read(`${dense}.bias`) })),
    );
  return {
    attend: (x, projections, heads, positionBias) =>
      graph.op(
        'com.microsoft.MultiHeadAttention',
        [...apply(x, ...projections), ...positionBias.flatMap((bias) => ['', '', bias])],
        { num_heads: heads },
      ),
    expand: (x, dense) => graph.op('com.microsoft.Gelu', apply(x, dense)),
    addAndNorm: (x, skip, norm, dense) =>
      graph.op(
        'LayerNormalization',
        [
          graph.op('Add', [...(dense ? apply(x, dense) : [x]), skip]),
          graph.weights(read(`${norm}.weight`)),
          graph.weights(read(`${norm}.bias`)),
        ],
        { epsilon: { float: epsilon } },
      ),
  };
}

/** Adds x Wᵀ to a graph. W is stored as PyTorch does, with a row for each output. */
export type Multiply = (graph: Graph, x: string, weights: Weights) => string;

const multiplyFloats: Multiply = (graph, x, { dims, values }) =>
  graph.op('MatMul', [x, graph.op('Transpose', [graph.constant(values, dims)])]);

/** Seven bits: with eight, the sums overflow on processors without VNNI. */
const LARGEST_WEIGHT = 63;
const LARGEST_INPUT = 127;
const ZERO_POINT = 128;

/**
 * Multiplies in integers. Each output has its own scale, and so has each token, which keeps a
 * text's vector independent of the others in its batch.
 */
const multiplyBytes: Multiply = (graph, x, weights) => {
  const scalar = (value: number): string => graph.constant(Float32Array.of(value), []);
  const zero = graph.constant(Uint8Array.of(ZERO_POINT), []);
  const largest = graph.op('ReduceMax', [graph.op('Abs', [x])], { axes: [2] });
  const range = graph.op('Max', [largest, scalar(1e-12)]);
  const step = scalar(1 / LARGEST_INPUT);
  const rounded = graph.op('QuantizeLinear', [graph.op('Div', [x, range]), step, zero]);
  const { bytes, scales } = quantise(weights);
  const product = graph.op('com.microsoft.MatMulIntegerToFloat', [
    rounded,
    graph.constant(bytes, weights.dims.toReversed()),
    step,
    graph.constant(scales),
    zero,
  ]);
  return graph.op('Mul', [product, range]);
};

/**
 * Applies several dense layers to one input, in integers, with one scale for the whole input. That
 * is faster than a scale for each token, but too coarse for a model with large outliers, as MPNet is.
 */
function multiplyWithTextScale(
  graph: Graph,
  x: string,
  layers: { weights: Weights; bias: Weights }[],
): string[] {
  const [rounded, step, zero] = graph.ops('DynamicQuantizeLinear', [x], {}, 3) as [
    string,
    string,
    string,
  ];
  return layers.map(({ weights, bias }) => {
    const { bytes, scales } = quantise(weights);
    return graph.op('com.microsoft.MatMulIntegerToFloat', [
      rounded,
      graph.constant(bytes, weights.dims.toReversed()),
      step,
      graph.constant(scales),
      zero,
      '',
      graph.weights(bias),
    ]);
  });
}

/** The bytes are transposed, to a column for each output. */
function quantise({ dims, values }: Weights): { bytes: Int8Array; scales: Float32Array } {
  const [outputs, inputs] = dims as [number, number];
  const bytes = new Int8Array(values.length);
  const scales = new Float32Array(outputs);
  for (let row = 0; row < outputs; row++) {
    const own = values.subarray(row * inputs, (row + 1) * inputs);
    let largest = 0;
    for (let at = 0; at < inputs; at++) largest = Math.max(largest, Math.abs(own[at]!));
    const scale = (scales[row] = largest / LARGEST_WEIGHT || 1);
    for (let at = 0; at < inputs; at++) {
      bytes[at * outputs + row] = Math.floor(own[at]! / scale + 0.5);
    }
  }
  return { bytes, scales };
}
