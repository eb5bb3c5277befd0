// Many clients at once.
#include <boost/asio/local/stream_protocol.hpp>

#include "daemon/servers/acceptor.hpp"
#include "tests/service/host.hpp"

namespace weft {
namespace {

using Local = boost::asio::local::stream_protocol;

/// The test owns it, and says who waits for whom.
struct HeldClient final : Client<Local> {
    using Client::await_client;
    using Client::Client;
    void start() override { await_answer(); }
    bool is_open() { return socket().is_open(); }
};

}  // namespace

TEST_CASE("clients beyond the limit queue, and only one that has stalled gives way") {
    const TemporaryDirectory directory;
    const std::string path = directory.path() + "/socket";
    boost::asio::io_context io;
    std::vector<std::shared_ptr<HeldClient>> served;
    Acceptor<Local> acceptor(io, 2, [&](Local::socket socket) {
        return served.emplace_back(std::make_shared<HeldClient>(std::move(socket)));
    });
    acceptor.serve(Local::acceptor(io, path));
    const auto serves = [&](std::size_t count) {
        return eventually([&] {
            io.poll();
            return served.size() == count;
        });
    };
    std::list<Socket> clients;
    for (int i = 0; i < 4; ++i) clients.push_back(Socket::connected_to(path));
    REQUIRE(serves(2));
    io.run_for(Acceptor<Local>::kStallTime * 3 / 2);
    REQUIRE(served.size() == 2);

    const auto stalled_at = std::chrono::steady_clock::now();
    served[1]->await_client(std::nullopt);
    REQUIRE(serves(3));
    CHECK(std::chrono::steady_clock::now() - stalled_at >= Acceptor<Local>::kStallTime);
    CHECK(served[0]->is_open());
    CHECK_FALSE(served[1]->is_open());

    served[0].reset();
    REQUIRE(serves(4));
    CHECK(served[2]->is_open());
}

TEST_CASE_METHOD(Host, "64 orders at once all succeed, and a question gets through among them") {
    constexpr int kOrders = 64;
    bring_up();
    std::vector<Process*> orders;
    for (int i = 1; i <= kOrders; ++i)
        orders.push_back(&start({WEFT_CTL, "partition", "add", "job" + std::to_string(i), "--pkey", std::to_string(i),
                                 "node" + std::to_string(i % 8)}));
    CHECK(ask({"status"})["state"] == "master");
    for (Process* order : orders) {
        const int status = order->exit_status();
        INFO(order->err());
        CHECK(status == 0);
    }
    CHECK(ask({"partitions"})["partitions"].size() == kOrders + 1);
}

TEST_CASE_METHOD(Host, "more requests than the control socket serves at once are all answered") {
    Process& daemon = bring_up();
    daemon.signal(SIGSTOP);
    std::list<Socket> clients;
    for (int i = 0; i < 400; ++i) {
        clients.push_back(Socket::connected_to(socket_path()));
        clients.back().send("{\"command\":\"status\"}\n");
    }
    daemon.signal(SIGCONT);
    for (Socket& client : clients) REQUIRE_THAT(client.receive_through("\n"), contains("\"result\""));
}

}  // namespace weft
