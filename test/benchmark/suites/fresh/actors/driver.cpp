// Each message takes a route that its own seed fixes. An actor counts what it
// receives, and forwards a new envelope around the same shared body.
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/strand.hpp>
#include <memory>
#include <string>
#include <unordered_map>

#include "driver.h"

constexpr int Topics = 100;

struct Envelope {
  std::shared_ptr<const std::string> Body;
  uint64_t Route;
  int HopsLeft;
};

class Actor : public std::enable_shared_from_this<Actor> {
public:
  using Directory = std::vector<std::shared_ptr<Actor>>;

  Actor(asio::io_context &Loop, const Directory &Peers)
      : Strand(asio::make_strand(Loop)), Peers(Peers) {}

  void send(std::shared_ptr<const Envelope> Message) {
    asio::post(Strand,
               [Self = shared_from_this(), Message = std::move(Message)] {
                 Self->receive(*Message);
               });
  }

  uint64_t checksum() const {
    uint64_t Sum = 0;
    for (const auto &[Topic, Total] : Totals)
      Sum += mix(Topic + Total);
    return Sum;
  }

private:
  void receive(const Envelope &Message) {
    Totals[Message.Route % Topics] +=
        hashBytes(Message.Body->data(), Message.Body->size());
    if (Message.HopsLeft == 0)
      return;
    auto Next = std::make_shared<Envelope>(Message);
    Next->HopsLeft--;
    Actor &Peer = *Peers[nextRandom(&Next->Route) % Peers.size()];
    Peer.send(std::move(Next));
  }

  asio::strand<asio::io_context::executor_type> Strand;
  const Directory &Peers;
  std::unordered_map<uint64_t, uint64_t> Totals;
};

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const int Messages = intArgument(argc, argv, 3);
  const int Hops = intArgument(argc, argv, 4);
  asio::io_context Loop;
  Actor::Directory Actors(intArgument(argc, argv, 2));
  for (auto &Each : Actors)
    Each = std::make_shared<Actor>(Loop, Actors);
  for (int I = 0; I < Messages; I++) {
    auto Body = std::make_shared<std::string>(32 + I % 200, 'a' + I % 26);
    Actors[I % Actors.size()]->send(
        std::make_shared<Envelope>(Envelope{std::move(Body), mix(I), Hops}));
  }
  runThreads(Threads, [&](int) { Loop.run(); });
  uint64_t Checksum = 0;
  for (const auto &Each : Actors)
    Checksum = mix(Checksum + Each->checksum());
  printChecksum(Checksum);
}
