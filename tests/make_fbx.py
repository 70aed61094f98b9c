"""Run by Blender: converts a GLB to FBX, with the exporter's options given as JSON."""

import json
import sys

import bpy
import numpy as np

np.bool = bool  # Blender 3.4's importer needs this with today's NumPy.

source, *jobs = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=source, bone_heuristic="BLENDER", guess_original_bind_pose=False)
bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 24
for job in jobs:
    options = json.loads(job)
    if "object_types" in options:
        options["object_types"] = set(options["object_types"])
    bpy.ops.export_scene.fbx(
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
        **options,
    )
