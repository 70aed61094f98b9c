"""Run by Blender: imports a GLB at 30 fps, and saves its bones and shape keys at each frame."""

import sys

import bpy
import numpy as np

np.bool = bool  # Blender 3.4's importer needs this with today's NumPy.
file, frames = sys.argv[-2], int(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps = 30
bpy.ops.import_scene.gltf(filepath=file)
(rig,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
shapes = [block for keys in bpy.data.shape_keys for block in keys.key_blocks[1:]]
places, weights = [], []
for frame in range(frames):
    bpy.context.scene.frame_set(frame)
    places.append([rig.matrix_world @ bone.head for bone in rig.pose.bones])
    weights.append([block.value for block in shapes])
y_up = np.array(places)[..., [0, 2, 1]] * [1, 1, -1]
names, morphs = ([each.name for each in some] for some in (rig.pose.bones, shapes))
np.savez(file + ".npz", names=names, places=y_up, morphs=morphs, weights=weights)
