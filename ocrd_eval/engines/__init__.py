"""Line images to text with positions and confidences."""
