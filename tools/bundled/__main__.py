"""Writes the bundled characters, layouts and stages into the checkout."""

from pathlib import Path

from . import (
    biped,
    cat,
    climber,
    dancer,
    dancer_layouts,
    face,
    face_layout,
    glb,
    lamp,
    locomotion_layouts,
    stages,
)


def write(root: Path) -> list[Path]:
    contents: dict[Path, bytes] = {}
    for model, layouts in (
        (body := dancer.build(), dancer_layouts.files),
        (body, locomotion_layouts.files),
        (face.build(), face_layout.files),
    ):
        contents[root / "characters" / f"{model.name}.glb"] = glb.encode(model)
        for name, text in layouts(model).items():
            contents[root / "layouts" / name] = text.encode()
    for model in (lamp.build(), cat.build(), biped.build(), climber.build()):
        contents[root / "characters" / f"{model.name}.glb"] = glb.encode(model)
    for path, data in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(contents)


if __name__ == "__main__":
    for written in write(checkout := Path(__file__).resolve().parents[2]):
        print(written)
    # These are played from the layouts that were just written.
    for name, text in stages.files().items():
        (checkout / "stages" / name).write_text(text, newline="\n")
        print(checkout / "stages" / name)
