// Threads parse the same list of orders into trees of their own, edit them and
// print them.
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>

#include "driver.h"

using nlohmann::json;

static std::string makeOrders(int Count) {
  uint64_t Random = 1;
  json Orders = json::array();
  for (int Id = 0; Id < Count; Id++) {
    json Items = json::array();
    for (uint64_t Left = 1 + nextRandom(&Random) % 6; Left > 0; Left--) {
      Items.push_back(
          {{"article", "article-" + std::to_string(nextRandom(&Random))},
           {"quantity", 1 + nextRandom(&Random) % 9},
           {"price", static_cast<double>(nextRandom(&Random) % 10000) / 100}});
    }
    json Customer = {
        {"name", "customer " + std::to_string(nextRandom(&Random) % 100)},
        {"tags", {"retail", "newsletter", Id % 3 == 0, nullptr}}};
    Orders.push_back({{"id", Id}, {"customer", Customer}, {"items", Items}});
  }
  return Orders.dump(1);
}

static std::string groupByCustomer(const std::string &Text, int Discount) {
  json Groups = json::object();
  for (json &Order : json::parse(Text)) {
    double Total = -Discount;
    for (const json &Item : Order["items"]) {
      Total += Item["price"].get<double>() * Item["quantity"].get<int>();
    }
    Order["total"] = Total;
    Groups[Order["customer"]["name"].get<std::string>()].push_back(Order);
  }
  return Groups.dump();
}

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const int Rounds = intArgument(argc, argv, 2);
  const std::string Text = makeOrders(400);
  std::vector<uint64_t> Sums(Threads);
  runThreads(Threads, [&](int Id) {
    for (int Round = 0; Round < Rounds; Round++) {
      const std::string Grouped = groupByCustomer(Text, Id + Round);
      Sums[Id] += hashBytes(Grouped.data(), Grouped.size());
    }
  });
  printChecksum(std::accumulate(Sums.begin(), Sums.end(), uint64_t{0}));
}
