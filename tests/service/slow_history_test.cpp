// A history that hangs, and then fails.
#include <thread>

#include "daemon/servers/control_server.hpp"
#include "daemon/servers/http_listener.hpp"
#include "history/reader.hpp"
#include "realtime/asio_scheduler.hpp"
#include "tests/lab/lab.hpp"
#include "tests/service/host.hpp"

namespace weft {
namespace {

class HangingHistory final : public history::Reader {
public:
    using Period = history::Period;

    std::vector<history::LinkLoss> recent_losses() const override { return {}; }
    std::optional<Period> span() const override { hang(); }
    std::vector<history::StoredEvent> events(const history::EventQuery& /*query*/) const override { hang(); }
    std::vector<history::EventTally> tallies(Period /*period*/, unsigned /*slices*/) const override { hang(); }
    std::optional<Status> at(WallTime /*moment*/, const Status& /*now*/) const override { hang(); }
    std::vector<WallTime> changes(Period /*period*/) const override { hang(); }
    std::optional<history::CounterSums> sums(Period /*period*/) const override { hang(); }
    std::map<Place, std::vector<history::CounterStep>> series(const std::set<Place>& /*ports*/, Period /*period*/,
                                                              unsigned /*most*/) const override {
        hang();
    }
    std::vector<policy::JobPtr> jobs(Period /*period*/, std::size_t /*most*/) const override { hang(); }
    std::vector<policy::JobPtr> runs_of(std::string_view /*id*/) const override { hang(); }

    void release() {
        is_released_ = true;
        is_released_.notify_all();
    }

    mutable std::atomic<unsigned> calls = 0;

private:
    [[noreturn]] void hang() const {
        ++calls;
        is_released_.wait(false);
        fail("the disk has failed");
    }

    std::atomic<bool> is_released_ = false;
};

/// The control socket and the listener of a manager with such a history.
struct ServersOnHangingHistory : TemporaryDirectory {
    ServersOnHangingHistory() { memory->add({event::kRouting, "from memory"}); }
    ServersOnHangingHistory(const ServersOnHangingHistory&) = delete;
    ServersOnHangingHistory& operator=(const ServersOnHangingHistory&) = delete;
    ~ServersOnHangingHistory() {
        reader->release();
        io.stop();
    }

    static Settings listening() {
        Settings settings;
        settings.http_listen = "127.0.0.1:0";
        return settings;
    }
    Status status() const {
        Status now = sm->status();
        now.history = reader;
        now.events = memory;
        return now;
    }
    Socket send(const std::string& request) const {
        Socket client = Socket::connected_to(path() + "/socket");
        client.send(request + "\n");
        return client;
    }
    Socket get(const std::string& target) const {
        const std::string url = listener.url();
        Socket client = Socket::connected_to_loopback(std::stoi(url.substr(url.rfind(':') + 1)));
        client.send("GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
        return client;
    }

    Lab lab{kFabric};
    ManagerHost& sm = lab.bring_up();
    std::shared_ptr<HangingHistory> reader = std::make_shared<HangingHistory>();
    std::shared_ptr<EventHistory> memory = std::make_shared<EventHistory>();
    boost::asio::io_context io{1};
    AsioScheduler loop{io};
    ControlServer server{io, path() + "/socket", [this] { return status(); },
                         [this]() -> Manager& { return *sm.operator->(); }};
    http::Listener listener{listening(), loop, [this] { return status(); }};
    std::jthread thread{[this] { io.run(); }};
};

}  // namespace

TEST_CASE_METHOD(ServersOnHangingHistory, "questions about the past hold up no order, status or metrics") {
    std::list<Socket> waiting;
    for (int i = 0; i < 64; ++i) waiting.push_back(send(R"({"command":"nodes","at":"1s"})"));
    Socket events = get("/api/v1/events");
    REQUIRE(eventually([&] { return reader->calls == 3; }));

    CHECK_THAT(send(R"({"command":"status"})").receive_through("\n"), contains("subnet up"));
    CHECK_THAT(send(R"({"command":"sweep"})").receive_through("\n"), contains("started"));
    CHECK_THAT(send(R"({"command":"events"})").receive_through("\n"), contains("too many questions"));
    CHECK_FALSE(get("/metrics").receive_through("weft_").empty());
    CHECK_FALSE(get("/api/v1/links").receive_through("leaf0 port").empty());

    reader->release();
    for (Socket& client : waiting) CHECK_THAT(client.receive_through("\n"), contains("the disk has failed"));
    CHECK_THAT(events.receive_through("the disk has failed"), contains("from memory"));
}

TEST_CASE_METHOD(ServersOnHangingHistory, "no answer about the present reads the history, or waits for those that do") {
    std::list<Socket> waiting;
    for (int i = 0; i < 2; ++i) {
        waiting.push_back(send(R"({"command":"map","at":"1s"})"));
        waiting.push_back(get("/api/v1/map?at=1s"));
    }
    REQUIRE(eventually([&] { return reader->calls == 4; }));

    Json request{{"from", "node0"}, {"to", "node3"}, {"hosts", "node0,node3"}, {"format", "ibnetdiscover"}};
    std::string query;
    for (const auto& [name, value] : request.items()) query += name + "=" + value.get<std::string>() + "&";
    for (const char* name : {"map", "shape", "status", "nodes", "path", "managers", "links", "drains", "groups",
                             "partitions", "doctor", "contention", "jobs", "missing", "export"}) {
        INFO(name);
        request["command"] = name;
        REQUIRE_THAT(send(request.dump()).receive_through("\n"), contains(R"({"result":)"));
        REQUIRE_THAT(get(fmt::format("/api/v1/{}?{}", name, query)).receive_through("\r\n"), contains(" 200 "));
    }
    CHECK_THAT(send(R"({"command":"errors"})").receive_through("\n"), contains("perfmgr"));
    CHECK_THAT(send(R"({"command":"capture"})").receive_through("\n"), contains(R"({"result":)"));
    CHECK_THAT(get("/metrics").receive_through("\r\n"), contains(" 200 "));
    CHECK(reader->calls == 4);
}

TEST_CASE_METHOD(ServersOnHangingHistory, "the exit need not wait for a question about the past") {
    std::list<Socket> waiting;
    for (int i = 0; i < 5; ++i) waiting.push_back(send(R"({"command":"nodes","at":"1s"})"));
    waiting.push_back(get("/api/v1/history"));
    REQUIRE(eventually([&] { return reader->calls == 3; }));
    io.stop();
    thread.join();
    CHECK_FALSE(server.finish(1ms));
    CHECK_FALSE(listener.finish(1ms));
    CHECK_FALSE(fs::exists(path() + "/socket"));

    reader->release();
    CHECK(server.finish(1min));
    CHECK(listener.finish(1min));
    CHECK(reader->calls == 3);
}

}  // namespace weft
