#include "schedule/Sites.h"

#include "schedule/Session.h"
#include "schedule/Task.h"
#include "support/HashMap.h"
#include "support/Text.h"

#include <dlfcn.h>
#include <link.h>

namespace racewindow {
namespace {

struct CodeRange {
  AddressRange Addresses;

  /// Added to an address, it gives the SiteId.
  uint64_t Shift = 0;
};

CodeRange RecentModule;
constinit Immortal<HashMap<bool>> LearnedBefore;

CodeRange moduleAround(Pc At) {
  constexpr unsigned OffsetBits = 40;
  dl_find_object Found;
  if (_dl_find_object(pointerTo<void>(At), &Found))
    return {{At, At + 1}, 0};
  const uint64_t Name = hashOfName(baseName(Found.dlfo_link_map->l_name));
  return {{addressOf(Found.dlfo_map_start), addressOf(Found.dlfo_map_end)},
          (Name >> (OffsetBits + 1) << OffsetBits) -
              Found.dlfo_link_map->l_addr};
}

} // namespace

SiteId siteOf(Pc At) {
  if (!At)
    return 0;
  if (!RecentModule.Addresses.contains(At))
    RecentModule = moduleAround(At);
  return At + RecentModule.Shift;
}

bool hasLearnedRace() {
  return std::ranges::any_of(
      session().Learned.view(), [](const LearnedSite &Each) {
        return Each.Is == LearnedSite::Type::Racy &&
               !std::ranges::binary_search(session().Points.view(), Each.Site);
      });
}

void learnSite(LearnedSite::Type Is, Pc At) {
  const uint64_t Key = (At << 2) | static_cast<uint64_t>(Is);
  if (At && !std::exchange((*LearnedBefore)[Key], true))
    session().Learned.push({siteOf(At), Is});
}

} // namespace racewindow
