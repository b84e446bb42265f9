//! Text FBX written by hand, in centimetres with Y up, as Maya has them.

/// FBX time in one second.
const SECOND: f64 = 46_186_158_000.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Fbx {
    pub(crate) settings: String,
    objects: String,
    connections: String,
}

/// A line of `Properties70`.
pub(crate) fn property(name: &str, kind: &str, values: &str) -> String {
    format!("P: \"{name}\", \"{kind}\", \"\", \"A\", {values}\n")
}

pub(crate) fn array(name: &str, values: &str) -> String {
    format!("{name}: *{} {{\na: {values}\n}}\n", values.split(',').count())
}

fn ticks(seconds: f64) -> String {
    format!("{:.0}", seconds * SECOND)
}

impl Fbx {
    /// Node 1, "Plate", with geometry 2: a square of one metre in the XY plane, with two UV sets and vertex colours.
    pub(crate) fn square(node_properties: &str) -> Self {
        let layer = |kind: &str, set: u32, name: &str, data: String| {
            format!(
                "LayerElement{kind}: {set} {{\nName: \"{name}\"\nMappingInformationType: \"ByPolygonVertex\"\n\
                 ReferenceInformationType: \"Direct\"\n{data}}}\n"
            )
        };
        let geometry = [
            array("Vertices", "0,0,0,100,0,0,100,100,0,0,100,0"),
            array("PolygonVertexIndex", "0,1,2,-4"),
            layer("Normal", 0, "", array("Normals", "0,0,1,0,0,1,0,0,1,0,0,1")),
            layer("UV", 0, "first", array("UV", "0,0,1,0,1,1,0,1")),
            layer("UV", 1, "second", array("UV", "0,0.25,1,0,1,1,0,1")),
            layer("Color", 0, "paint", array("Colors", "0.5,1,0,0.5,1,1,1,1,1,1,1,1,1,1,1,1")),
        ];
        Self::default()
            .node(1, "Plate", node_properties, 0)
            .object("Geometry", 2, "Square", "Mesh", &geometry.concat())
            .link(2, 1)
    }

    pub(crate) fn object(mut self, class: &str, id: u32, name: &str, kind: &str, body: &str) -> Self {
        self.objects += &format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n");
        self
    }

    pub(crate) fn node(self, id: u32, name: &str, properties: &str, parent: u32) -> Self {
        self.object("Model", id, name, "Null", &format!("Properties70: {{\n{properties}}}\n")).link(id, parent)
    }

    pub(crate) fn link(mut self, from: u32, to: u32) -> Self {
        self.connections += &format!("C: \"OO\", {from}, {to}\n");
        self
    }

    fn link_to_property(mut self, from: u32, to: u32, property: &str) -> Self {
        self.connections += &format!("C: \"OP\", {from}, {to}, \"{property}\"\n");
        self
    }

    /// Material 10, on the square.
    pub(crate) fn material(self, properties: &str) -> Self {
        let body = format!("ShadingModel: \"phong\"\nProperties70: {{\n{properties}}}\n");
        self.object("Material", 10, "paint", "", &body).link(10, 1)
    }

    pub(crate) fn texture(self, id: u32, slot: &str, path: &str, properties: &str) -> Self {
        let body = format!("Properties70: {{\n{properties}}}\nFileName: \"D:/art/x\"\nRelativeFilename: \"{path}\"\n");
        self.object("Texture", id, "file", "", &body).link_to_property(id, 10, slot)
    }

    /// Bone 20, which has all the weight of the square's first three corners, with the bone "Socket" under it.
    pub(crate) fn skinned(self) -> Self {
        let identity = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1";
        let cluster = [
            array("Indexes", "0,1,2"),
            array("Weights", "1,1,1"),
            array("Transform", identity),
            array("TransformLink", identity),
        ];
        self.bones()
            .object("Deformer", 24, "", "Skin", "")
            .link(24, 2)
            .object("Deformer", 25, "", "Cluster", &cluster.concat())
            .link(25, 24)
            .link(20, 25)
    }

    pub(crate) fn bones(self) -> Self {
        let limb = |fbx: Self, id: u32| fbx.object("NodeAttribute", id + 1, "", "LimbNode", "").link(id + 1, id);
        // Maya's joints do not take their parent's scale.
        let socket = property("InheritType", "enum", "2") + &property("Lcl Translation", "Lcl Translation", "0,100,0");
        limb(limb(self.node(20, "Bone", "", 0), 20).node(22, "Socket", &socket, 20), 22)
    }

    /// Channel 41, which moves the square's first corner one metre along Z.
    pub(crate) fn blend_shape(self) -> Self {
        let shape = array("Indexes", "0") + &array("Vertices", "0,0,100");
        let channel = format!("DeformPercent: 0\n{}", array("FullWeights", "100"));
        let fbx = self.object("Deformer", 40, "", "BlendShape", "").link(40, 2);
        let fbx = fbx.object("Deformer", 41, "Dent", "BlendShapeChannel", &channel).link(41, 40);
        fbx.object("Geometry", 42, "Dent", "Shape", &shape).link(42, 41)
    }

    /// The take "Wave", over this range of the timeline.
    pub(crate) fn take(self, start_s: f64, end_s: f64) -> Self {
        let range = property("LocalStart", "KTime", &ticks(start_s)) + &property("LocalStop", "KTime", &ticks(end_s));
        let fbx = self.object("AnimationStack", 30, "Wave", "", &format!("Properties70: {{\n{range}}}\n"));
        fbx.object("AnimationLayer", 31, "Base", "", "").link(31, 30)
    }

    /// A straight line in the take, from 0 at 0 s to `last` at 4 s.
    pub(crate) fn curve(self, owner: u32, property: &str, component: &str, last: f64) -> Self {
        const LINEAR: &str = "4";
        let keys = [
            array("KeyTime", &format!("0,{}", ticks(4.0))),
            array("KeyValueFloat", &format!("0,{last}")),
            array("KeyAttrFlags", LINEAR),
            array("KeyAttrDataFloat", "0,0,0,0"),
            array("KeyAttrRefCount", "2"),
        ];
        let (node, curve) = (owner + 100, owner + 200);
        // The components that have no curve keep these values.
        let rest = if property == "Lcl Scaling" { "1" } else { "0" };
        let defaults = ["d|X", "d|Y", "d|Z"].map(|name| self::property(name, "Number", rest)).concat();
        let body =
            if property.starts_with("Lcl") { format!("Properties70: {{\n{defaults}}}\n") } else { String::new() };
        let fbx = self
            .object("AnimationCurveNode", node, "", "", &body)
            .link(node, 31)
            .link_to_property(node, owner, property);
        fbx.object("AnimationCurve", curve, "", "", &keys.concat()).link_to_property(curve, node, component)
    }

    pub(crate) fn text(&self) -> String {
        let Self { settings, objects, connections } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\nObjects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    /// Gives the file's axes, each as FBX numbers it and its sign, and the centimetres in its unit.
    pub(crate) fn in_space(mut self, axes: [(u32, i32); 3], centimetres: f64) -> Self {
        for (name, (axis, sign)) in ["CoordAxis", "UpAxis", "FrontAxis"].into_iter().zip(axes) {
            self.settings += &property(name, "int", &axis.to_string());
            self.settings += &property(&format!("{name}Sign"), "int", &sign.to_string());
        }
        self.settings += &property("UnitScaleFactor", "double", &centimetres.to_string());
        self
    }
}

/// Some of everything. Its texture is `a.png`.
pub(crate) fn rich() -> Fbx {
    let pivot = property("RotationPivot", "Vector3D", "1,2,3") + &property("Lcl Scaling", "Lcl Scaling", "1,1,1");
    Fbx::square(&pivot)
        .in_space([(0, 1), (1, 1), (2, 1)], 1.0)
        .material(&property("DiffuseColor", "Color", "1,0,0"))
        .texture(11, "DiffuseColor", "a.png", &property("Scaling", "Vector", "2,2,1"))
        .skinned()
        .blend_shape()
        .take(0.0, 4.0)
        .curve(20, "Lcl Rotation", "d|Z", 90.0)
        .curve(41, "DeformPercent", "d|DeformPercent", 100.0)
}
