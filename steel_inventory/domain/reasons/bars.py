"""Why a count of bars is in doubt, or is none."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class BarReason(Cause):
    NO_BAR_ENDS = "no bar ends seen"
    BARS_TOO_SMALL = "bars of {width_px:.0f} px are too small to count; move closer"
    SOME_BARS_TOO_SMALL = "some bars are too small to count well; move closer, or crop the photo"
    MAY_NOT_BE_EXACT = "the chance that the count is exact is {percent} %"
    DOUBTFUL_BARS = "doubtful bars: {bars}"
    MAY_BE_HIDING = "places where a bar may be hiding: {places}"
    CUT_BY_EDGE = "the bundle is cut by the picture's edge"
    CUT_BY_REGION = "the region's edge cuts through a bundle"
    ENDS_OVERLAP = "ends overlap, so one may be hidden behind another"
    ENDS_COVERED = "a tag or a hand may cover an end"
    BUNDLE_UNCLEAR = "some bars are too blurred or too dark to count"
    STACKS_UNCLEAR = "it is unclear which stacks belong to the count"
    REFLECTION = "the lower ends look like a reflection, and are left out"
    FEW_ENDS = "fewer than {limit} ends, which other round things can mimic"
    SIZES_DIFFER = "the bars differ in size, or lie at different distances"
    SHAPE_UNCLEAR = "the shape is unclear or mixed"
    SHAPE_ONLY_DRAWN = "the model knows the shape {shape} only from drawings"
    OTHER_SHAPE = "the ends look {seen}, not {given}"
    TOO_LITTLE_DEPTH = "too little depth to keep a neighbour's bars out"
    END_OUTSIDE_WINDOW = "an end among these bars lies outside the depth window"
    AT_WINDOW_LIMIT = "bars lie at the limit of the depth window"
