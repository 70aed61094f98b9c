"""Run by Blender: imports each file, and writes its joints and bounds at the take's frame 10."""

import builtins
import json
import sys
from pathlib import Path

import bpy
import numpy as np

# Blender 3.4's importers need these two with today's NumPy and Python.
np.bool = bool
plain_open = builtins.open
builtins.open = lambda file, mode="r", *a, **k: plain_open(file, mode.replace("U", ""), *a, **k)

for file in sys.argv[sys.argv.index("--") + 1 :]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if file.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=file)
    else:
        bpy.ops.import_scene.gltf(filepath=file)
    # The importer widens a slider for its first key alone, and clamps the rest. See docs/limits.md.
    for block in (block for keys in bpy.data.shape_keys for block in keys.key_blocks):
        block.slider_min, block.slider_max = -10, 10
    for holder in (*bpy.data.objects, *bpy.data.shape_keys):
        for track in holder.animation_data.nla_tracks if holder.animation_data else ():
            if track.name == "take":
                holder.animation_data.action = track.strips[0].action
    bpy.context.scene.frame_set(11 if file.endswith(".bvh") else 10)  # BVH starts at frame 1.
    places, points = (
        {each.name: list(each.matrix_world.translation) for each in bpy.data.objects},
        [],
    )
    for each in bpy.context.evaluated_depsgraph_get().objects:
        if each.type == "ARMATURE":
            places |= {bone.name: list(each.matrix_world @ bone.head) for bone in each.pose.bones}
        elif each.type == "MESH":
            points += [each.matrix_world @ vertex.co for vertex in each.to_mesh().vertices]
    bounds = [np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist()] if points else []
    Path(file + ".json").write_text(json.dumps({"joints": places, "bounds": bounds}))
