//! All that decides how a point of a surface looks and moves, in world space.

use geometry::{DMat3, DMat4, DVec2, DVec3, DVec4};
use model::{Accessor, Attribute, Binding, Json, Model, Part, Primitive};

/// Each allows for rounding to 8 bits, and a UV for rounding to 12.
const SAME_DIRECTION: f64 = 0.03;
const SAME_SHARE: f64 = 0.006;
const SAME_UV: f64 = 2.5e-4;

#[derive(Clone, Debug, Default)]
pub(super) struct Corner<'a> {
    /// Zero where the file gives none that can be used.
    normal: DVec3,
    tangent: DVec4,
    color: DVec4,
    /// For each slot of the material, after its texture transform.
    uvs: Vec<(&'a str, DVec2)>,
    /// Joint nodes and their weights. A joint may come twice.
    pub(super) joints: Vec<(usize, f64)>,
    morphs: Vec<DVec3>,
}

impl Corner<'_> {
    pub(super) fn mix(corners: &[Self; 3], shares: DVec3) -> Self {
        let mut mixed = Self { morphs: vec![DVec3::ZERO; corners[0].morphs.len()], ..Self::default() };
        mixed.uvs = corners[0].uvs.iter().map(|&(slot, _)| (slot, DVec2::ZERO)).collect();
        for (corner, share) in corners.iter().zip(shares.to_array()) {
            mixed.normal += corner.normal * share;
            mixed.tangent += corner.tangent * share;
            mixed.color += corner.color * share;
            mixed.uvs.iter_mut().zip(&corner.uvs).for_each(|(sum, uv)| sum.1 += uv.1 * share);
            mixed.morphs.iter_mut().zip(&corner.morphs).for_each(|(sum, offset)| *sum += offset * share);
            mixed.joints.extend(corner.joints.iter().map(|&(joint, weight)| (joint, weight * share)));
        }
        mixed
    }

    /// What differs, if anything. The joints of both must be numbered alike.
    pub(super) fn difference(&self, other: &Self, tolerance: f64) -> Option<&'static str> {
        let turns = |a: DVec3, b: DVec3| {
            a.try_normalize().zip(b.try_normalize()).is_some_and(|(a, b)| a.distance(b) > SAME_DIRECTION)
        };
        let slides = |&(slot, uv): &(&str, DVec2)| {
            other
                .uvs
                .iter()
                .any(|twin| twin.0 == slot && !uv.abs_diff_eq(twin.1, SAME_UV * uv.abs().max_element().max(1.0)))
        };
        let weight =
            |corner: &Self, joint| corner.joints.iter().filter(|one| one.0 == joint).map(|one| one.1).sum::<f64>();
        let shifts = |&(joint, _): &(usize, f64)| (weight(self, joint) - weight(other, joint)).abs() > SAME_SHARE;
        if self.uvs.iter().any(slides) {
            Some("UVs")
        } else if !self.color.abs_diff_eq(other.color, SAME_SHARE) {
            Some("vertex colours")
        } else if turns(self.normal, other.normal) {
            Some("normals")
        } else if turns(self.tangent.truncate(), other.tangent.truncate()) || self.tangent.w * other.tangent.w < 0.0 {
            Some("tangents")
        } else if self.joints.iter().chain(&other.joints).any(shifts) {
            Some("skin weights")
        } else if self.morphs.len() != other.morphs.len()
            || self.morphs.iter().zip(&other.morphs).any(|(a, b)| a.distance(*b) > tolerance)
        {
            Some("morph targets")
        } else {
            None
        }
    }
}

/// Reads the corners of one primitive of a part.
pub(super) struct Reader<'a> {
    pub(super) part: &'a Part,
    pub(super) primitive: &'a Primitive,
    normals: Option<Attribute<'a>>,
    tangents: Option<Attribute<'a>>,
    colors: Option<Attribute<'a>>,
    uvs: Vec<(&'a Binding, Option<Attribute<'a>>)>,
    influences: Vec<[Attribute<'a>; 2]>,
    /// Each joint's node, and what it does to a vertex at rest.
    joints: Vec<(usize, DMat3)>,
    morphs: Vec<Option<&'a Accessor>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(model: &'a Model, part: &'a Part, primitive: &'a Primitive) -> Self {
        let attribute = |name: &str| model.attribute(primitive, name);
        let node = &model.nodes[part.node];
        let bindings = model.material(primitive).map_or(&[][..], |material| &material.bindings);
        let has_normal_map = bindings.iter().any(|binding| binding.slot.ends_with("ormalTexture"));
        let skin = node.skin.filter(|_| part.is_skinned);
        let set = |n| Some([attribute(&format!("JOINTS_{n}"))?, attribute(&format!("WEIGHTS_{n}"))?]);
        let json = &model.json()["meshes"][node.mesh.unwrap_or_default()]["primitives"][primitive.index];
        Self {
            part,
            primitive,
            normals: attribute("NORMAL"),
            tangents: attribute("TANGENT").filter(|_| has_normal_map),
            colors: attribute("COLOR_0"),
            uvs: bindings.iter().map(|binding| (binding, attribute(&format!("TEXCOORD_{}", binding.uv_set)))).collect(),
            influences: skin.map_or(Vec::new(), |_| (0..).map_while(set).collect()),
            joints: skin.map_or(Vec::new(), |skin| joints(model, skin)),
            morphs: json.list("targets").iter().map(|target| model.accessor(target.whole("POSITION")?)).collect(),
        }
    }

    /// `triangle` is of the part, and `front` is the way that it faces.
    pub(super) fn corners(&self, triangle: usize, front: DVec3) -> [Corner<'a>; 3] {
        self.part.mesh.triangles[triangle].map(|vertex| self.corner(vertex, front))
    }

    fn corner(&self, vertex: u32, front: DVec3) -> Corner<'a> {
        let (mut joints, mut blend) = (Vec::new(), DMat3::ZERO);
        let total: f64 = self.influences.iter().map(|[_, weights]| weights.at(vertex).element_sum()).sum();
        for [named, weights] in &self.influences {
            for (joint, weight) in named.at(vertex).to_array().into_iter().zip(weights.at(vertex).to_array()) {
                if let Some(&(node, matrix)) = self.joints.get(joint as usize).filter(|_| weight != 0.0) {
                    joints.push((node, weight / total));
                    blend += matrix * (weight / total);
                }
            }
        }
        let linear = if joints.is_empty() { DMat3::from_mat4(self.part.transform) } else { blend };
        let normal = self.normals.map_or(front, |all| linear.inverse().transpose() * all.at(vertex).truncate());
        let tangent = self.tangents.map_or(DVec4::ZERO, |all| all.at(vertex));
        let color = self.colors.map(|all| if all.width() == 3 { all.at(vertex).with_w(1.0) } else { all.at(vertex) });
        let uv = |all: Option<Attribute>| all.map_or(DVec2::ZERO, |all| all.at(vertex).truncate().truncate());
        let element = self.primitive.element(vertex);
        let offset = |all: &Option<&Accessor>| {
            all.filter(|all| element < all.count()).map_or(DVec3::ZERO, |all| linear * all.vector(element).truncate())
        };
        Corner {
            normal: normal.normalize_or_zero(),
            tangent: (linear * tangent.truncate())
                .normalize_or_zero()
                .extend(tangent.w * linear.determinant().signum()),
            color: color.unwrap_or(DVec4::ONE).clamp(DVec4::ZERO, DVec4::ONE),
            uvs: self
                .uvs
                .iter()
                .map(|&(one, all)| (one.slot.as_str(), one.transform.transform_point2(uv(all))))
                .collect(),
            joints,
            morphs: self.morphs.iter().map(offset).collect(),
        }
    }
}

fn joints(model: &Model, skin: usize) -> Vec<(usize, DMat3)> {
    let json = &model.json()["skins"][skin];
    let binds = json.whole("inverseBindMatrices").and_then(|accessor| model.accessor(accessor));
    let bind = |joint: usize| match binds.filter(|binds| joint < binds.count() && binds.width() == 16) {
        Some(binds) => DMat4::from_cols_array(&std::array::from_fn(|cell| binds.raw(joint, cell))),
        None => DMat4::IDENTITY,
    };
    let nodes = json.indices("joints").enumerate();
    nodes.map(|(joint, node)| (node, DMat3::from_mat4(model.nodes[node].world * bind(joint)))).collect()
}
