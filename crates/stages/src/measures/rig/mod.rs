//! Skins, morph targets and clips.

family!(joints, influences, morph_targets, clips, clip_length_s);
