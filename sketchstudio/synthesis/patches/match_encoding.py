"""The encoding of a patch search's costs and positions as int32."""

NO_MATCH_COST = 2**31 - 2
# A position is packed as y * POSITION_ROW_STRIDE + x.
POSITION_ROW_STRIDE = 1 << 16
