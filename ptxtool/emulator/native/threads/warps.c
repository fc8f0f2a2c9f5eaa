// What the lanes of a warp do together: shuffles, votes and the like, and coming back into step.
#include "emulator.h"

#define ABSENT (UNDEFINED_BYTE * 0x0101010101010101)
#define MOST_ROUNDS 64  // for which lanes wait for the rest of their warp to catch up

static u32 lanes_with(const Thread *lanes, u32 members, u64 value) {
  u32 found = 0;
  FOR_EACH_BIT(lane, members) found |= (u32)(lanes[lane].first == value) << lane;
  return found;
}

// For the operations that give every lane the same result.
static u64 reduced(u8 kind, const Thread *lanes, u32 members) {
  u64 result = lanes[__builtin_ctz(members)].first;
  switch (kind) {
    case COLLECTIVE_ALL: return !lanes_with(lanes, members, 0);
    case COLLECTIVE_ANY: return !!lanes_with(lanes, members, 1);
    case COLLECTIVE_BALLOT: return lanes_with(lanes, members, 1);
    case COLLECTIVE_UNI: return lanes_with(lanes, members, result) == members;
    case COLLECTIVE_MATCH_ALL: return lanes_with(lanes, members, result) == members ? members : 0;
  }
  FOR_EACH_BIT(lane, members & (members - 1)) {
    u64 value = lanes[lane].first;
    switch (kind) {
      case COLLECTIVE_ADD: result += value; break;
      case COLLECTIVE_MIN: result = MIN(result, value); break;
      case COLLECTIVE_MAX: result = MAX(result, value); break;
      case COLLECTIVE_AND: result &= value; break;
      case COLLECTIVE_OR: result |= value; break;
      case COLLECTIVE_XOR: result ^= value; break;
    }
  }
  return result;
}

// False unless the whole warp is at one instruction.
static bool work_on_matrices(u8 kind, Thread *lanes, u32 members) {
  if (members != FULL_WARP) return false;
  FOR_EACH_BIT(lane, members)
    if (lanes[lane].site != lanes->site) return false;
  kind == COLLECTIVE_PERMUTE ? permute(lanes) : multiply(lanes);
  return true;
}

static void exchange(u8 kind, Thread *lanes, u32 members) {
  if (kind == COLLECTIVE_SHUFFLE) {
    FOR_EACH_BIT(lane, members) {
      u64 source = lanes[lane].second % WARP_SIZE;
      lanes[lane].result = members >> source & 1 ? lanes[source].first : ABSENT;
    }
  } else if (kind == COLLECTIVE_MATCH_ANY) {
    FOR_EACH_BIT(lane, members) lanes[lane].result = lanes_with(lanes, members, lanes[lane].first);
  } else if (kind != COLLECTIVE_SYNC) {
    u64 result = kind >= COLLECTIVE_PERMUTE ? work_on_matrices(kind, lanes, members)
                                            : reduced(kind, lanes, members);
    FOR_EACH_BIT(lane, members) lanes[lane].result = result;
  }
}

static void set_party(Warp *warp, u32 lanes, u32 party) {
  if (!warp->has_parted) memset(warp->party, 0, sizeof warp->party);
  warp->has_parted = true;
  FOR_EACH_BIT(lane, lanes) warp->party[lane] = party;
}

static void reunite(Warp *warp, u32 lanes) {
  if (lanes == warp->live) warp->has_parted = false;
  else set_party(warp, lanes, warp->party[__builtin_ctz(lanes)]);
}

// Lanes that have exited hold nobody up. True if any operation was completed.
bool complete_meetings(Block *block, Warp *warp) {
  u32 before = warp->meeting;
  for (u32 left = before; left;) {
    u64 wait = warp->lanes[__builtin_ctz(left)].state;
    u32 members = wait >> 32 & warp->live, present = 0;
    FOR_EACH_BIT(lane, members & left) present |= (u32)(warp->lanes[lane].state == wait) << lane;
    left &= ~present;
    if (present != members) continue;
    u8 kind = wait >> 8;
    exchange(kind, warp->lanes, members);
    if (grid_of(block)->checks_races)
      (kind == COLLECTIVE_SYNC || kind == COLLECTIVE_PERMUTE ? order_lanes : order_exchange)(
          block, warp, members);
    if (warp->has_parted) reunite(warp, members);
    warp->meeting &= ~members, warp->ready |= members;
  }
  return warp->meeting != before;
}

static u32 hindmost(const Warp *warp) {
  u32 group = 0;
  FOR_EACH_BIT(lane, warp->converging) {
    int order = group ? compare_places(warp->lanes + lane, warp->lanes + __builtin_ctz(group)) : 0;
    if (order <= 0) group = (order ? 0 : group) | 1u << lane;
  }
  if (!warp->has_parted) return group;
  u32 party = warp->party[__builtin_ctz(group)];
  FOR_EACH_BIT(lane, group) group &= ~((u32)(warp->party[lane] != party) << lane);
  return group;
}

// Lanes at one activemask, by the same calls, go on together; the hindmost go first. Those that
// tire of waiting stay apart until they meet the others on purpose. Else they would join lanes
// that are in another round of a loop, which a GPU seldom does, and LLVM's libc cannot bear.
void converge(Block *block, Warp *warp) {
  bool is_overdue = ++warp->waited >= MOST_ROUNDS;
  if ((warp->ready || warp->paused) && !is_overdue) return;
  do {
    u32 group = hindmost(warp);
    FOR_EACH_BIT(lane, group) warp->lanes[lane].result = group;
    if (grid_of(block)->checks_races && warp->lanes[__builtin_ctz(group)].first)
      order_lanes(block, warp, group);
    if (is_overdue && group != warp->live) set_party(warp, group, group);
    warp->converging &= ~group, warp->ready |= group;
  } while (is_overdue && warp->converging);
  if (!warp->converging) warp->waited = 0;
}
