"""Generated scenes for the demo, for tests, and as practice and verification clips.

scene = Scene(seed=1, seconds=8)
render(scene, Path("clip.mp4"), ClipFormat())
scene.paths()  # where its figures are
"""

from processing.video.synthetic.rendering import render
from processing.video.synthetic.scene import Scene, sample_scenes

__all__ = ["Scene", "render", "sample_scenes"]
