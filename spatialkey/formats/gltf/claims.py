"""Checking the sizes that a glTF file claims, before anything of that size is made."""

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.limits import at_most
from spatialkey.character.character import MAX_VERTICES
from spatialkey.formats.gltf.container import Container, reading

MAX_TRIANGLES = 2 * MAX_VERTICES
_MAX_MORPHED = 200_000_000
# What each costs of the file's budget.
VERTEX_COST, CORNER_COST, BONE_COST = 32, 2, 200


def check_scene(file: Container, mesh_nodes: list[int]) -> None:
    """A mesh counts once for each node that shows it."""
    vertices = corners = morphed = 0
    for node in mesh_nodes:
        with reading(f"nodes[{node}]"):
            mesh = file.item("meshes", file.item("nodes", node)["mesh"])
            shared = set()
            for primitive in (p for p in mesh["primitives"] if "POSITION" in p["attributes"]):
                points = primitive["attributes"]["POSITION"]
                corners += count_of(file, primitive.get("indices", points))
                if points not in shared:
                    shared.add(points)
                    vertices += count_of(file, points)
                    morphed += count_of(file, points) * len(primitive.get("targets", ()))
    at_most(vertices, MAX_VERTICES, "vertices")
    at_most(corners // 3, MAX_TRIANGLES, "triangles")
    check_morphed(morphed)
    file.budget.check(VERTEX_COST * vertices + CORNER_COST * corners)


def check_morphed(count: int) -> None:
    at_most(count, _MAX_MORPHED, "vertices times morphs")


def count_of(file: Container, accessor: object) -> int:
    count = file.item("accessors", accessor)["count"]
    if type(count) is not int or count < 0:
        raise SpatialkeyError(f"accessors[{accessor}]: its count must be a whole number")
    return count


def draco_counts(data: bytes) -> tuple[int, int]:
    """The vertices and the triangles that a Draco mesh's header claims."""
    header = _DracoHeader(data)
    if data[10] & 0x80:
        for _ in range(header.number()):
            header.number()
            header.skip_metadata()
        header.skip_metadata()
    if data[8] == 0:  # The sequential coder; the other is Edgebreaker.
        triangles = header.number()
        return header.number(), triangles
    header.number()
    return header.number(), header.number()


class _DracoHeader:
    """Raises IndexError if it is cut short."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 11

    def number(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte, self._at = self._data[self._at], self._at + 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value

    def skip_metadata(self) -> None:
        for _ in range(self.number()):
            self._at += 1 + self._data[self._at]
            length = self.number()
            self._at += length
        for _ in range(self.number()):
            self._at += 1 + self._data[self._at]
            self.skip_metadata()
