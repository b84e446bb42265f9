// Valid models that between them use all of core glTF, and the extensions that both programs check.

import { padded } from "./files.js";
import { JPEG, PNG } from "./pictures.js";

const COMPONENTS = { 5120: Int8Array, 5121: Uint8Array, 5122: Int16Array, 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array };
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
const [I8, U8, I16, U16, U32, F32] = /** @type {const} */ ([5120, 5121, 5122, 5123, 5125, 5126]);
const [VERTICES, INDICES] = [34962, 34963];
const CORNERS = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0];
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** @param {number[]} element */
const four = (...element) => Array(4).fill(element).flat();

class Builder {
  /** @type {any} */
  json = { asset: { version: "2.0", generator: "compare-validator" }, bufferViews: [], accessors: [] };
  binary = Buffer.alloc(0);

  /**
   * @param {ArrayBufferView} data
   * @param {object} [more]
   * @returns {number}
   */
  view(data, more) {
    const view = { buffer: 0, byteOffset: this.binary.length, byteLength: data.byteLength, ...more };
    this.binary = padded(Buffer.concat([this.binary, new Uint8Array(data.buffer, data.byteOffset, data.byteLength)]));
    return this.json.bufferViews.push(view) - 1;
  }

  /**
   * @param {object} accessor
   * @returns {number}
   */
  add(accessor) {
    return this.json.accessors.push(accessor) - 1;
  }

  /**
   * @param {keyof typeof WIDTHS} type
   * @param {keyof typeof COMPONENTS} componentType
   * @param {number[]} values
   * @param {{ target?: number, bounds?: boolean, normalized?: boolean }} [options]
   */
  accessor(type, componentType, values, { target, bounds, normalized } = {}) {
    const [data, width] = [new COMPONENTS[componentType](values), WIDTHS[type]];
    const columns = Array.from({ length: width }, (_, column) => [...data].filter((_, n) => n % width === column));
    const range = bounds && { min: columns.map((all) => Math.min(...all)), max: columns.map((all) => Math.max(...all)) };
    return this.add({ bufferView: this.view(data, { target }), componentType, type, count: values.length / width, normalized, ...range });
  }

  quad() {
    return {
      POSITION: this.accessor("VEC3", F32, CORNERS, { target: VERTICES, bounds: true }),
      NORMAL: this.accessor("VEC3", F32, four(0, 0, 1)),
      TEXCOORD_0: this.accessor("VEC2", F32, [0, 0, 1, 0, 0, 1, 1, 1], { target: VERTICES }),
    };
  }

  /** @param {keyof typeof COMPONENTS} component */
  indices(component) {
    return this.accessor("SCALAR", component, [0, 1, 2, 2, 1, 3], { target: INDICES });
  }

  /**
   * @param {object} rest
   * @returns {import("./files.js").Model}
   */
  finish(rest) {
    const json = { ...this.json, buffers: [{ byteLength: this.binary.length }], scene: 0, scenes: [{ nodes: [0] }], ...rest };
    return { json: JSON.parse(JSON.stringify(json)), binary: this.binary };
  }
}

function rigged() {
  const b = new Builder();
  const attributes = {
    ...b.quad(),
    JOINTS_0: b.accessor("VEC4", U8, four(0, 1, 0, 0)),
    WEIGHTS_0: b.accessor("VEC4", F32, four(0.25, 0.5, 0, 0)),
    JOINTS_1: b.accessor("VEC4", U16, four(2, 0, 0, 0)),
    WEIGHTS_1: b.accessor("VEC4", F32, four(0.25, 0, 0, 0)),
  };
  const input = b.accessor("SCALAR", F32, [0, 1], { bounds: true });
  const samplers = [
    { input, output: b.accessor("VEC3", F32, [0, 0, 0, 0, 1, 0]), interpolation: "STEP" },
    { input, output: b.accessor("VEC4", I16, [0, 0, 0, 32767, 0, 32767, 0, 0], { normalized: true }) },
    { input, output: b.accessor("VEC4", F32, [0, 1, 0, 0, 1, 0].flatMap((w) => [0, 0, 0, w])), interpolation: "CUBICSPLINE" },
  ];
  const targets = [{ node: 1, path: "translation" }, { node: 2, path: "rotation" }, { node: 3, path: "rotation" }];
  return b.finish({
    meshes: [{ primitives: [{ attributes, indices: b.indices(U16) }] }],
    skins: [{ joints: [1, 2, 3], skeleton: 1, inverseBindMatrices: b.accessor("MAT4", F32, [...IDENTITY, ...IDENTITY, ...IDENTITY]) }],
    nodes: [{ mesh: 0, skin: 0 }, { name: "hip", children: [2, 3] }, { translation: [0, 1, 0] }, { rotation: [0, 0.6, 0, 0.8], scale: [1, 2, 1] }],
    scenes: [{ nodes: [0, 1] }],
    animations: [{ name: "walk", samplers, channels: targets.map((target, sampler) => ({ sampler, target })) }],
  });
}

function morphed() {
  const b = new Builder();
  const attributes = b.quad();
  const sparse = () => ({
    count: 2,
    indices: { bufferView: b.view(Uint16Array.of(1, 3)), componentType: U16 },
    values: { bufferView: b.view(Float32Array.of(0, 0, 1, 0, 0, 2)), byteOffset: 0 },
  });
  const offsets = { componentType: F32, type: "VEC3", count: 4, min: [0, 0, 0], max: [0, 0, 2] };
  const targets = [
    { POSITION: b.add({ ...offsets, sparse: sparse() }), NORMAL: b.accessor("VEC3", F32, four(0, 0.5, 0)) },
    { POSITION: b.add({ ...offsets, bufferView: b.view(new Float32Array(12)), sparse: sparse() }) },
  ];
  const sampler = { input: b.accessor("SCALAR", F32, [0, 0.5], { bounds: true }), output: b.accessor("SCALAR", F32, [0, 1, 1, 0]) };
  return b.finish({
    meshes: [{ weights: [0.5, 0], primitives: [{ attributes, targets, indices: b.indices(U8) }, { attributes, targets, mode: 5 }] }],
    nodes: [{ mesh: 0, weights: [0, 1] }],
    animations: [{ samplers: [sampler], channels: [{ sampler: 0, target: { node: 0, path: "weights" } }] }],
  });
}

function interleaved() {
  const b = new Builder();
  const vertices = [0, 3, 6, 9].flatMap((at) => [...CORNERS.slice(at, at + 3), 0, 0, 1, 0.5, 0.25, 1]);
  const shared = { bufferView: b.view(Float32Array.from(vertices), { byteStride: 36, target: VERTICES }), componentType: F32, type: "VEC3", count: 4 };
  const attributes = {
    POSITION: b.add({ ...shared, min: [0, 0, 0], max: [1, 1, 0] }),
    NORMAL: b.add({ ...shared, byteOffset: 12 }),
    COLOR_0: b.add({ ...shared, byteOffset: 24 }),
    COLOR_1: b.accessor("VEC4", U8, four(1, 2, 3, 255), { normalized: true }),
    _SOFT: b.accessor("SCALAR", F32, four(1)),
  };
  return b.finish({
    meshes: [{ primitives: [{ attributes, indices: b.indices(U32) }, ...[0, 1, 6].map((mode) => ({ attributes, mode }))] }],
    cameras: [
      { type: "perspective", perspective: { yfov: 1, znear: 0.1, zfar: 100, aspectRatio: 1.5 } },
      { type: "orthographic", orthographic: { xmag: 1, ymag: 2, znear: 0, zfar: 10 } },
    ],
    nodes: [{ children: [1, 2], matrix: [0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 3, 0, 4, 5, 6, 1] }, { mesh: 0, camera: 0 }, { camera: 1 }, { mesh: 0 }],
    scenes: [{ name: "main", nodes: [0] }, { nodes: [0, 3] }],
  });
}

/**
 * @param {object} material
 * @param {{ extensions?: object }} [primitive]
 * @param {object} [root]
 */
function painted(material, primitive, root) {
  const b = new Builder();
  const attributes = {
    ...b.quad(),
    TANGENT: b.accessor("VEC4", F32, four(1, 0, 0, -1)),
    TEXCOORD_1: b.accessor("VEC2", U16, four(0, 65535), { normalized: true }),
  };
  return b.finish({
    meshes: [{ primitives: [{ attributes, indices: b.indices(U16), material: 0, ...primitive }] }],
    nodes: [{ mesh: 0 }],
    materials: [material, { name: "plain", alphaMode: "BLEND" }],
    images: [
      { bufferView: b.view(PNG), mimeType: "image/png" },
      { bufferView: b.view(JPEG), mimeType: "image/jpeg" },
      { uri: `data:image/png;base64,${PNG.toString("base64")}` },
    ],
    samplers: [{ magFilter: 9729, minFilter: 9987, wrapS: 33071, wrapT: 10497 }],
    textures: [{ source: 0, sampler: 0 }, { source: 1 }, { source: 2 }],
    ...root,
  });
}

function textured() {
  return painted({
    pbrMetallicRoughness: { baseColorFactor: [1, 0.5, 0, 1], baseColorTexture: { index: 0 }, metallicFactor: 0, roughnessFactor: 0.5 },
    normalTexture: { index: 1, scale: 2 },
    occlusionTexture: { index: 2, texCoord: 1, strength: 0.5 },
    emissiveFactor: [0, 0, 1],
    alphaMode: "MASK",
    alphaCutoff: 0.3,
    doubleSided: true,
  });
}

function extended() {
  const extensions = {
    KHR_materials_anisotropy: { anisotropyStrength: 0.5 },
    KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatNormalTexture: { index: 1 } },
    KHR_materials_emissive_strength: { emissiveStrength: 4 },
    KHR_materials_ior: { ior: 1.4 },
    KHR_materials_iridescence: { iridescenceFactor: 1, iridescenceIor: 1.3, iridescenceThicknessMaximum: 300 },
    KHR_materials_sheen: { sheenColorFactor: [1, 1, 0] },
    KHR_materials_specular: { specularColorFactor: [2, 1, 1], specularTexture: { index: 2 } },
    KHR_materials_transmission: { transmissionFactor: 0.5 },
    KHR_materials_volume: { thicknessFactor: 1, attenuationDistance: 2 },
  };
  const emissiveTexture = { index: 0, extensions: { KHR_texture_transform: { offset: [0.5, 0], rotation: 1, texCoord: 1 } } };
  const mappings = [{ material: 0, variants: [0] }, { material: 1, variants: [1] }];
  const lights = [{ type: "spot", spot: { innerConeAngle: 0.2, outerConeAngle: 0.6 }, range: 5 }, { type: "point", color: [1, 1, 0], intensity: 2 }];
  return painted({ extensions, emissiveTexture }, { extensions: { KHR_materials_variants: { mappings } } }, {
    extensionsUsed: [...Object.keys(extensions), "KHR_texture_transform", "KHR_materials_variants", "KHR_lights_punctual"],
    extensions: { KHR_materials_variants: { variants: [{ name: "dry" }, { name: "wet" }] }, KHR_lights_punctual: { lights } },
    nodes: [{ mesh: 0, extensions: { KHR_lights_punctual: { light: 0 } } }],
  });
}

function quantized() {
  const b = new Builder();
  const corners = Int16Array.from([0, 3, 6, 9].flatMap((at) => [...CORNERS.slice(at, at + 3), 0]));
  const shape = { type: "VEC3", count: 4 };
  const attributes = {
    POSITION: b.add({ ...shape, bufferView: b.view(corners, { byteStride: 8 }), componentType: I16, min: [0, 0, 0], max: [1, 1, 0] }),
    NORMAL: b.add({ ...shape, bufferView: b.view(Int8Array.from(four(0, 0, 127, 0)), { byteStride: 4 }), componentType: I8, normalized: true }),
  };
  const sampler = { input: b.accessor("SCALAR", F32, [0, 1], { bounds: true }), output: b.accessor("VEC3", F32, [1, 1, 1, 2, 2, 2]) };
  const target = { path: "pointer", extensions: { KHR_animation_pointer: { pointer: "/nodes/0/scale" } } };
  return b.finish({
    extensionsUsed: ["KHR_mesh_quantization", "KHR_animation_pointer"],
    extensionsRequired: ["KHR_mesh_quantization"],
    meshes: [{ primitives: [{ attributes, indices: b.indices(U16) }] }],
    nodes: [{ mesh: 0, scale: [0.5, 0.5, 0.5] }],
    animations: [{ samplers: [sampler], channels: [{ sampler: 0, target }] }],
  });
}

export const BASES = { rigged, morphed, interleaved, textured, extended, quantized };
