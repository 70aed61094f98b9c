"""Run by Blender: imports each file, and writes where its bones are ten frames into the take."""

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
    rig = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    for track in rig.animation_data.nla_tracks:
        if track.name == "take":
            rig.animation_data.action = track.strips[0].action
    bpy.context.scene.frame_set(11 if file.endswith(".bvh") else 10)  # BVH starts at frame 1.
    places = {bone.name: list(rig.matrix_world @ bone.head) for bone in rig.pose.bones}
    Path(file + ".json").write_text(json.dumps(places))
