//! What is stored and never drawn.

family!(unused_materials, unused_pictures, unused_attributes, duplicate_pictures);
