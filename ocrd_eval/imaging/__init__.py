"""Page images: reading, cropping, straightening, binarizing and cutting them."""
