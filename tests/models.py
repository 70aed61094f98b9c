"""Small glTF, BVH and FBX files, written from the specifications and not by our own writers."""

import base64
import io
import json

import numpy as np
from PIL import Image

CODES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [[0, 0, 0], [0.2, 0, 0], [0, 1, 0]]


class Gltf(dict):
    def __init__(self, **top):
        super().__init__(asset={"version": "2.0"}, accessors=[], bufferViews=[], **top)
        self.binary = b""

    def view(self, data, **more):
        self.binary += bytes(-len(self.binary) % 4)
        entry = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self["bufferViews"].append(entry | more)
        self.binary += data
        return len(self["bufferViews"]) - 1

    def accessor(self, **entry):
        self["accessors"].append(entry)
        return len(self["accessors"]) - 1

    def data(self, values, kind="f4", **more):
        array = np.array(values, dtype=kind).reshape(len(values), -1)
        view, shape = self.view(array.tobytes()), TYPES[array.shape[1]]
        return self.accessor(
            bufferView=view, componentType=CODES[kind], count=len(array), type=shape, **more
        )

    def mesh(self, positions=TRIANGLE, attributes=(), mesh=(), **primitive):
        primitive["attributes"] = {"POSITION": self.data(positions), **dict(attributes)}
        self.setdefault("meshes", []).append({"primitives": [primitive], **dict(mesh)})
        return len(self["meshes"]) - 1

    def animate(self, node, path, times, values, interpolation="LINEAR", name=None):
        sampler = {"input": self.data(times), "output": self.data(values)}
        clip = {
            "samplers": [sampler | {"interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        }
        self.setdefault("animations", []).append(clip | ({"name": name} if name else {}))

    def write(self, path):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        path.write_text(
            json.dumps(self | {"buffers": [{"uri": uri, "byteLength": len(self.binary)}]})
        )
        return path


def arm(scale=1.0, armature=None):
    """Two joints, `scale` units each, skinned, with a morph named `bulge` that moves the tip."""
    gltf = Gltf()
    bulge = gltf.data(np.array([[0, 0, 0], [0, 0, 0], [0, 0, 0.5]]) * scale)
    mesh = gltf.mesh(
        np.array([[0, 0, 0], [0.2, 1, 0], [0, 2, 0]]) * scale,
        {
            "JOINTS_0": gltf.data([[0, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0]], "u1"),
            "WEIGHTS_0": gltf.data([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [1, 0, 0, 0]]),
        },
        {"extras": {"targetNames": ["bulge"]}},
        targets=[{"POSITION": bulge}],
    )
    binds = np.tile(np.eye(4), (2, 1, 1))
    binds[1, 3, 1] = -scale
    gltf["skins"] = [{"joints": [1, 2], "inverseBindMatrices": gltf.data(binds)}]
    gltf["nodes"] = [
        {"name": "armature", "children": [1], **(armature or {})},
        {"name": "upper", "children": [2]},
        {"name": "lower", "translation": [0, scale, 0]},
        {"name": "skin", "mesh": mesh, "skin": 0, "translation": [5, 5, 5]},
    ]
    gltf["scenes"] = [{"nodes": [0, 3]}]
    return gltf


def png(pixels):
    stream = io.BytesIO()
    Image.fromarray(np.array(pixels, dtype=np.uint8)).save(stream, "PNG")
    return stream.getvalue()


def bvh(rows, order="ZXY", length=0.5):
    """A root with six channels, a child with three, and an end site."""
    turns = " ".join(f"{axis}rotation" for axis in order)
    frames = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    return (
        "HIERARCHY\nROOT base\n{\n OFFSET 0 0 0\n"
        f" CHANNELS 6 Xposition Yposition Zposition {turns}\n"
        f" JOINT mid joint\n {{\n  OFFSET 0 {length} 0\n  CHANNELS 3 {turns}\n"
        f"  JOINT tip\n  {{\n   OFFSET 0 {length} 0\n   CHANNELS 0\n"
        "   End Site\n   {\n    OFFSET 0 0.1 0\n   }\n  }\n }\n}\n"
        f"MOTION\nFrames: {len(rows)}\nFrame Time: 0.5\n{frames}"
    )


def fbx(textures):
    """A text FBX with a triangle for each texture's path."""
    objects, links = [], []
    for number, path in enumerate(textures, 1):
        objects += [
            f'Model: {number}0, "Model::part{number}", "Mesh" {{\n}}',
            f'Geometry: {number}1, "Geometry::", "Mesh" {{',
            "Vertices: *9 {\na: 0,0,0,20,0,0,0,100,0\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}",
            'LayerElementUV: 0 {\nMappingInformationType: "ByPolygonVertex"',
            'ReferenceInformationType: "Direct"\nUV: *6 {\na: 0,0,1,0,0,1\n}\n}\n}',
            f'Material: {number}2, "Material::", "" {{\nShadingModel: "lambert"\n}}',
            f'Texture: {number}3, "Texture::", "" {{',
            f'FileName: "{path}"\nRelativeFilename: "{path}"\n}}',
        ]
        links += [f'C: "OO",{number}0,0', *(f'C: "OO",{number}{n},{number}0' for n in (1, 2))]
        links.append(f'C: "OP",{number}3,{number}2,"DiffuseColor"')
    head = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}"
    return "\n".join([head, "Objects: {", *objects, "}\nConnections: {", *links, "}\n"])
