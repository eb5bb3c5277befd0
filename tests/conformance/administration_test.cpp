// Registration, and the SA's traffic on QP1.
#include <fcntl.h>
#include <infiniband/umad.h>
#include <sys/epoll.h>

#include "mad/sa.hpp"
#include "tests/conformance/bench.hpp"
#include "umad/port_choice.hpp"

namespace weft::conformance {
namespace {

constexpr unsigned kSaClass = 3;
constexpr unsigned kPerformanceClass = 4;
constexpr std::size_t kStride = 112;

Mad query(Method method, std::uint64_t tid) {
    Mad mad = Mad::request(MadClass::administration, method, static_cast<std::uint16_t>(SaAttribute::node_record));
    mad.set_wide(IB_MAD_TRID_F, tid);
    return mad;
}

Mad response_to(const Message& request) {
    Mad mad = Mad::from(request.mad);
    mad.set(IB_MAD_RESPONSE_F, 1);
    return mad;
}

Bytes table_for(const Message& request, std::size_t records, unsigned flags = kRmppActive) {
    Mad header = response_to(request);
    header.set(IB_SA_RMPP_FLAGS_F, flags);
    header.set(IB_SA_ATTROFFS_F, kStride / 8);
    Bytes table(header.bytes.begin(), header.bytes.begin() + kSaHeaderSize);
    table.resize(kSaHeaderSize + records * kStride);
    std::uint8_t* data = table.data();
    for (std::size_t at = kSaHeaderSize, end = table.size(); at < end; ++at) data[at] = at % 251;
    return table;
}

bool has_same_records(const Bytes& a, const Bytes& b) {
    return a.size() == b.size() && std::equal(a.begin() + kSaHeaderSize, a.end(), b.begin() + kSaHeaderSize);
}

/// The client asks the manager's SA.
struct SaBench : Bench {
    SaBench() { REQUIRE(client.register_agent(kSaClass, 2, true, {Method::report}) == 0); }

    std::optional<Message> receive(std::chrono::milliseconds wait) { return administration.receive(wait); }

    /// Returns the request as the manager gets it.
    Message ask(Method method, std::uint64_t tid, Patience patience = {kLong}) {
        REQUIRE(client.send(query(method, tid).bytes, patience) == 0);
        return arrived(receive(kLong));
    }
};

int is_sm_error() {
    std::array<char, 256> path{};
    REQUIRE(umad_get_issm_path(port_under_test().device.c_str(), 1, path.data(), path.size()) == 0);
    const int descriptor = ::open(path.data(), O_RDWR | O_NONBLOCK);
    return descriptor < 0 ? errno : close(descriptor);
}

TEST_CASE("The port is listed with its link") {
    const std::vector<HostPort> ports = list_host_ports();
    REQUIRE(ports.size() == 1);
    CHECK(ports[0].port.device == port_under_test().device);
    CHECK(ports[0].port.guid != 0);
    CHECK(ports[0].has_link);
}

TEST_CASE_METHOD(SaBench, "A method and IsSM have one owner, until it closes") {
    UmadTransport second(port_under_test(), loop);
    CHECK_THROWS_WITH(second.open({}), contains("register for SMPs") && contains("errno 22"));
    CHECK(Peer().register_agent(kSaClass, 2, true, {Method::get_table}) == EINVAL);
    CHECK(Peer().register_agent(kSaClass, 1, true, {Method::get_table}) == 0);
    CHECK(is_sm_error() == EAGAIN);
    transport.close();
    CHECK(is_sm_error() == 0);
    CHECK(Peer().register_agent(kSaClass, 2, true, {Method::get_table}) == 0);
    open();
    CHECK(Mad::from(ask(Method::get, 1).mad).method() == Method::get);
}

TEST_CASE("RMPP needs a class that has it, and a descriptor holds 32 agents") {
    Peer peer;
    CHECK(peer.register_agent(kPerformanceClass, 1, true) == EINVAL);
    for (int count = 0; count < 32; ++count) REQUIRE(peer.register_agent(kPerformanceClass, 1, false) == 0);
    CHECK(peer.register_agent(kPerformanceClass, 1, false) == ENOMEM);
}

TEST_CASE_METHOD(SaBench, "An unclaimed Get is unsupported, and other unclaimed methods get no answer") {
    transport.close();
    REQUIRE(client.send(query(Method::get, 1).bytes, {kLong}) == 0);
    CHECK(Mad::from(arrived(client.receive(kLong)).mad).status() == status::kUnsupported);
    REQUIRE(client.send(query(Method::get_table, 2).bytes, {kShort}) == 0);
    CHECK(arrived(client.receive(kLong)).timed_out);
}

TEST_CASE_METHOD(SaBench, "The top half of a TID is the kernel's, and an answer needs all of it") {
    const Message request = ask(Method::get, 0xfedcba9876543210);
    CHECK((tid_of(request) & 0xffffffff) == 0x76543210);
    CHECK(tid_of(request) >> 32 != 0xfedcba98);
    CHECK(request.from.qp == 1);
    REQUIRE(request.from.global);
    CHECK(request.from.global->gid == own_address().global->gid);
    for (const unsigned bit : {0, 52}) {
        Mad wrong = response_to(request);
        wrong.set_wide(IB_MAD_TRID_F, wrong.tid() ^ std::uint64_t{1} << bit);
        REQUIRE_FALSE(transport.send(request.from, wrong.bytes, {}));
    }
    CHECK_FALSE(client.receive(kShort));
    REQUIRE_FALSE(transport.send(request.from, response_to(request).bytes, {}));
    CHECK(tid_of(arrived(client.receive(kLong))) == tid_of(request));
}

TEST_CASE_METHOD(SaBench, "A Report is repeated with one TID, ends in a notice of 24 bytes, and loses a late answer") {
    REQUIRE_FALSE(transport.send(own_address(), query(Method::report, 7).bytes, {100ms, 2}));
    const Message first = arrived(client.receive(kLong));
    for (int retry = 0; retry < 2; ++retry) CHECK(arrived(client.receive(kLong)).mad == first.mad);
    const Message notice = arrived(receive(kLong));
    CHECK(notice.timed_out);
    CHECK(notice.mad == Bytes(first.mad.begin(), first.mad.begin() + kMadHeaderSize));
    REQUIRE(client.send(response_to(first).bytes, {}) == 0);
    CHECK_FALSE(receive(kShort));
    CHECK_FALSE(client.receive(kShort));
}

TEST_CASE_METHOD(SaBench, "A live TID cannot be sent again, and its answer ends it") {
    const Mad report = query(Method::report, 7);
    REQUIRE_FALSE(transport.send(own_address(), report.bytes, {kLong}));
    CHECK(transport.send(own_address(), report.bytes, {kLong}) == std::errc::invalid_argument);
    REQUIRE(client.send(response_to(arrived(client.receive(kLong))).bytes, {}) == 0);
    const Message answer = arrived(receive(kLong));
    CHECK_FALSE(answer.timed_out);
    CHECK(Mad::from(answer.mad).method() == Method::report_response);
}

TEST_CASE_METHOD(SaBench, "A request without a timeout loses its answer") {
    const Message request = ask(Method::get, 1, {});
    REQUIRE_FALSE(transport.send(request.from, response_to(request).bytes, {}));
    CHECK_FALSE(client.receive(kShort));
}

TEST_CASE_METHOD(SaBench, "A response with a timeout comes back as timed out") {
    const Message request = ask(Method::get, 1);
    REQUIRE_FALSE(transport.send(request.from, response_to(request).bytes, {100ms, 1}));
    CHECK_FALSE(arrived(client.receive(kLong)).timed_out);
    const Message notice = arrived(receive(kLong));
    CHECK(notice.timed_out);
    CHECK(tid_of(notice) == tid_of(request));
}

TEST_CASE_METHOD(SaBench, "A table reaches a client whole, and at its exact length") {
    const std::size_t records = GENERATE(0, 1, 2, 3, 4, 25, 1000, 20000);
    CAPTURE(records);
    const Message request = ask(Method::get_table, 1);
    const Bytes table = table_for(request, records);
    REQUIRE_FALSE(transport.send(request.from, table, {0ms, 3}));
    const Message answer = arrived(client.receive(kLong));
    CHECK(has_same_records(answer.mad, table));
    const std::size_t segments = std::max<std::size_t>(1, (records * kStride + 199) / 200);
    CHECK(Mad::from(answer.mad)[IB_SA_RMPP_LEN_F] == records * kStride + 20 * segments);
    CHECK((Mad::from(answer.mad)[IB_SA_RMPP_FLAGS_F] & 7) == (segments == 1 ? 7 : 3));
}

TEST_CASE_METHOD(SaBench, "The transport reads a table of any length") {
    for (const std::size_t records : {0, 3, 1000, 1}) {
        REQUIRE_FALSE(transport.send(own_address(), query(Method::get_table, records).bytes, {kLong}));
        const Message request = arrived(receive(kLong));
        const Bytes table = table_for(request, records);
        REQUIRE_FALSE(transport.send(request.from, table, {0ms, 3}));
        CHECK(has_same_records(arrived(receive(kLong)).mad, table));
    }
}

TEST_CASE_METHOD(SaBench, "A message stays queued, and its descriptor readable, until there is room for it") {
    const int watcher = epoll_create1(0);
    epoll_event event{EPOLLIN};
    REQUIRE(epoll_ctl(watcher, EPOLL_CTL_ADD, client.descriptor(), &event) == 0);
    const Message request = ask(Method::get_table, 1);
    REQUIRE_FALSE(transport.send(request.from, table_for(request, 10), {0ms, 3}));
    Message message;
    int length = 100;
    CHECK(client.read(length, message, kLong) == EINVAL);
    CHECK(client.read(length = kMadSize, message, kLong) == ENOSPC);
    CHECK(length == kSaHeaderSize + 10 * kStride);
    CHECK(epoll_wait(watcher, &event, 1, 0) == 1);
    CHECK(client.read(length, message, 0ms) == 0);
    CHECK(epoll_wait(watcher, &event, 1, 0) == 0);
    CHECK(client.read(length, message, 0ms) == EAGAIN);
    close(watcher);
}

TEST_CASE_METHOD(SaBench, "Without the Active flag a long message is refused, and a short one padded") {
    const Message request = ask(Method::get_table, 1);
    CHECK(transport.send(request.from, table_for(request, 2, 0), {}) == std::errc::invalid_argument);
    CHECK(transport.send(request.from, {request.mad.data(), kMadHeaderSize}, {}) == std::errc::invalid_argument);
    REQUIRE_FALSE(transport.send(request.from, table_for(request, 1, 0), {}));
    CHECK(arrived(client.receive(kLong)).mad.size() == kMadSize);
}

TEST_CASE_METHOD(SaBench, "A table for a vanished client blocks its duplicate, and times out with the client's TID") {
    std::optional<Peer> brief(std::in_place);
    REQUIRE(brief->register_agent(kSaClass, 2, true) == 0);
    REQUIRE(brief->send(query(Method::get_table, 1).bytes, {kLong}) == 0);
    const Message request = arrived(receive(kLong));
    brief.reset();
    const Bytes table = table_for(request, 10);
    REQUIRE_FALSE(transport.send(request.from, table, {}));
    CHECK(transport.send(request.from, table, {}) == std::errc::invalid_argument);
    const Message notice = arrived(receive(kLong));
    CHECK(notice.timed_out);
    CHECK(tid_of(notice) == tid_of(request));
    CHECK(Mad::from(notice.mad).method() == Method::get_table_response);
}

}  // namespace
}  // namespace weft::conformance
