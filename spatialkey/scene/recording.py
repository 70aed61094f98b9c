"""What was played in a scene, which plays again exactly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from spatialkey.scene.description import Scene
from spatialkey.scene.inputs import Inputs
from spatialkey.scene.simulation import Saved, Simulation

# A simulation is saved and restored at every multiple of this many steps, whether or not anyone
# looks back. So any step can be reached again exactly, and a checkpoint is only a step's number.
RENEWAL = 240


@dataclass(frozen=True, eq=False)
class Recording:
    """
    Attributes:
        scene: its latest version. Each of the `saves`, by step, has the one that it was played in.
    """

    scene: Scene
    saves: Mapping[int, Saved]
    inputs: Inputs
    end: int

    def moments(self) -> Iterator[Simulation]:
        """Each step, from 0 to `end`."""
        with Simulation(self.saves[0].scene, self.saves[0]) as simulation:
            yield simulation
            for step in range(1, self.end + 1):
                if not simulation.advance(self.inputs.get(step - 1, ())):
                    return
                if step % RENEWAL == 0 or step in self.saves:
                    saved = self.saves.get(step) or simulation.save()
                    simulation.restore(saved.scene, saved)
                yield simulation
