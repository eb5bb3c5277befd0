// SMPs on QP0: to devices, from another manager, and traps.
#include <set>

#include "mad/constants.hpp"
#include "tests/conformance/bench.hpp"

namespace weft::conformance {
namespace {

// The leaf's ports.
constexpr std::uint8_t kOwnPort = 1;
constexpr std::uint8_t kNeighbourPort = 2;
constexpr std::uint8_t kUplink = 3;
constexpr std::uint8_t kAbsentPort = 9;

constexpr Route kHere;
const Address kDirected;
constexpr Lid kUnusedLid = 0x1234;

Route to_leaf() { return kHere.then(1); }
/// What comes in over this route is, to the kernel, another host's SMP.
Route out_and_back() { return to_leaf().then(kOwnPort); }

Mad with_tid(Mad mad, std::uint64_t tid) {
    mad.set_wide(IB_MAD_TRID_F, tid);
    return mad;
}

Mad get(const Route& route, SmpAttribute attribute, std::uint32_t modifier = 0) {
    return Mad::directed(route, Method::get, attribute, modifier);
}

Mad get_by_lid(SmpAttribute attribute) {
    return Mad::request(MadClass::lid_routed, Method::get, static_cast<std::uint16_t>(attribute));
}

Bytes return_path(const Mad& mad) {
    const auto* first = mad.bytes.data() + Mad::kReturnPathOffset + 1;
    return {first, first + mad[IB_DRSMP_HOPCNT_F]};
}

struct SmpBench : Bench {
    /// Returns the answer, which must be a success.
    Message exchange(const Address& to, const Mad& request) {
        REQUIRE_FALSE(transport.send(to, with_tid(request, ++last_tid).bytes, {kLong}));
        Message answer = arrived(smps.receive(kLong));
        REQUIRE_FALSE(answer.timed_out);
        REQUIRE((tid_of(answer) & 0xffffffff) == last_tid);
        REQUIRE(Mad::from(answer.mad).status() == status::kOk);
        return answer;
    }

    Attribute read(const Route& route, SmpAttribute attribute, std::uint32_t modifier = 0) {
        return Mad::from(exchange(kDirected, get(route, attribute, modifier)).mad).smp_data();
    }

    Lid leaf_lid() { return read(to_leaf(), SmpAttribute::port_info)[IB_PORT_LID_F]; }

    /// The client plays another manager. Returns its request as ours gets it.
    Message poll(const Address& to, const Mad& request, Patience patience = {kLong}) {
        REQUIRE(client.register_agent(static_cast<unsigned>(request.mad_class()), 1, false) == 0);
        REQUIRE(client.send(to, request.bytes, patience) == 0);
        return arrived(smps.receive(kLong));
    }

    std::optional<Message> next_trap(unsigned number, std::chrono::milliseconds wait) {
        const auto end = std::chrono::steady_clock::now() + wait;
        while (auto next =
                   traps.receive(std::chrono::ceil<std::chrono::milliseconds>(end - std::chrono::steady_clock::now())))
            if (Mad::from(next->mad).smp_data()[IB_NOTICE_TRAP_NUMBER_F] == number) return next;
        return std::nullopt;
    }

    std::uint32_t last_tid = 0;
};

TEST_CASE_METHOD(SmpBench, "A local SMP is answered by the port's own agent") {
    const Message answer = exchange(kDirected, get(kHere, SmpAttribute::port_info));
    const Mad mad = Mad::from(answer.mad);
    CHECK(answer.mad.size() == kMadSize);
    CHECK(answer.from.qp == 0);
    CHECK(answer.from.lid == kPermissiveLid);
    CHECK(mad.method() == Method::get_response);
    CHECK(mad[IB_DRSMP_DIRECTION_F] == 1);
    CHECK(mad.smp_data()[IB_PORT_LID_F] == own_lid());
}

TEST_CASE_METHOD(SmpBench, "Without a timeout, only a local SMP gets its answer") {
    REQUIRE_FALSE(transport.send(kDirected, with_tid(get(to_leaf(), SmpAttribute::node_info), 1).bytes, {}));
    CHECK_FALSE(smps.receive(kShort));
    REQUIRE_FALSE(transport.send(kDirected, with_tid(get(kHere, SmpAttribute::node_info), 2).bytes, {}));
    CHECK((tid_of(arrived(smps.receive(kLong))) & 0xffffffff) == 2);
}

TEST_CASE_METHOD(SmpBench, "A local SMInfo reaches the manager, and its answer the asker") {
    const Message request = poll(kDirected, get(kHere, SmpAttribute::sm_info));
    const Mad response = Mad::from(request.mad).smp_response(status::kOk, {});
    REQUIRE_FALSE(transport.send(request.from, response.bytes, {}));
    CHECK(tid_of(arrived(client.receive(kLong))) == tid_of(request));
}

TEST_CASE_METHOD(SmpBench, "A local SMP is neither repeated nor timed out") {
    poll(kDirected, get(kHere, SmpAttribute::sm_info), {50ms, 1});
    CHECK_FALSE(client.receive(kShort));
    CHECK_FALSE(smps.receive(0ms));
}

TEST_CASE_METHOD(SmpBench, "The answer to a directed route has the way back, and a hop pointer of 0") {
    const Message answer = exchange(kDirected, get(to_leaf().then(kUplink), SmpAttribute::node_description));
    const Mad mad = Mad::from(answer.mad);
    CHECK(answer.from.lid == kPermissiveLid);
    CHECK(answer.from.qp == 0);
    CHECK(mad[IB_DRSMP_DIRECTION_F] == 1);
    CHECK(mad[IB_DRSMP_HOPPTR_F] == 0);
    CHECK(return_path(mad) == Bytes{kOwnPort, 1});
    CHECK(std::string(reinterpret_cast<const char*>(mad.smp_data().bytes.data())) == "spine0");
}

TEST_CASE_METHOD(SmpBench,
                 "A directed route starts at the open port, with a hop pointer of 0, and has at most 63 hops") {
    const auto error_of = [&](const Mad& mad) { return transport.send(kDirected, mad.bytes, {}); };
    CHECK(error_of(get(kHere.then(0), SmpAttribute::node_info)) == std::errc::invalid_argument);
    CHECK(error_of(get(kHere.then(2), SmpAttribute::node_info)) == std::errc::invalid_argument);

    Route longest = to_leaf();
    while (longest.can_grow()) longest = longest.then(kUplink).then(1);
    Mad mad = get(longest, SmpAttribute::node_info);
    CHECK(return_path(Mad::from(exchange(kDirected, mad).mad)).size() == Route::kMaxHops);
    mad.set(IB_DRSMP_HOPPTR_F, 1);
    CHECK(error_of(mad) == std::errc::invalid_argument);
    mad.set(IB_DRSMP_HOPPTR_F, 0);
    mad.set(IB_DRSMP_HOPCNT_F, Route::kMaxHops + 1);
    CHECK(error_of(mad) == std::errc::invalid_argument);
}

TEST_CASE_METHOD(SmpBench, "A LID-routed SMP is answered from that LID, the port's own included") {
    for (const Lid lid : {leaf_lid(), own_lid()}) {
        const Message answer = exchange({lid}, get_by_lid(SmpAttribute::port_info));
        CHECK(answer.from.lid == lid);
        CHECK(answer.from.qp == 0);
        CHECK(Mad::from(answer.mad)[IB_MAD_STATUS_F] == 0);
        CHECK(Mad::from(answer.mad).smp_data()[IB_PORT_LID_F] == lid);
    }
}

TEST_CASE_METHOD(SmpBench, "A lost SMP ends in a notice of 24 bytes, with the kernel's half of its TID") {
    const auto [to, request] = GENERATE(std::pair(kDirected, get(to_leaf().then(kAbsentPort), SmpAttribute::node_info)),
                                        std::pair(Address{kUnusedLid}, get_by_lid(SmpAttribute::node_info)));
    REQUIRE_FALSE(transport.send(to, with_tid(request, 0xfedcba9876543210).bytes, {20ms, 1}));
    const Message notice = arrived(smps.receive(kLong));
    CHECK(notice.timed_out);
    CHECK(notice.mad.size() == kMadHeaderSize);
    CHECK(notice.from.lid == to.lid);
    CHECK(Mad::from(notice.mad).method() == Method::get);
    CHECK((tid_of(notice) & 0xffffffff) == 0x76543210);
    CHECK(tid_of(notice) >> 32 != 0xfedcba98);
}

TEST_CASE_METHOD(SmpBench, "More SMPs than the send queue holds are all taken, and each ends once") {
    constexpr std::uint32_t kCount = 300;
    const Mad lost = get(to_leaf().then(kAbsentPort), SmpAttribute::node_info);
    for (std::uint32_t tid = 0; tid < kCount; ++tid)
        REQUIRE_FALSE(transport.send(kDirected, with_tid(lost, tid).bytes, {20ms}));
    std::set<std::uint64_t> ended;
    for (std::uint32_t count = 0; count < kCount; ++count) ended.insert(tid_of(arrived(smps.receive(kLong))));
    CHECK(ended.size() == kCount);
}

TEST_CASE_METHOD(SmpBench, "A live TID is taken only in its own class") {
    const Mad lost = with_tid(get(to_leaf().then(kAbsentPort), SmpAttribute::node_info), 7);
    REQUIRE_FALSE(transport.send(kDirected, lost.bytes, {kLong}));
    CHECK(transport.send(kDirected, lost.bytes, {kLong}) == std::errc::invalid_argument);
    CHECK_FALSE(transport.send({kUnusedLid}, with_tid(get_by_lid(SmpAttribute::node_info), 7).bytes, {kLong}));
}

TEST_CASE_METHOD(SmpBench, "A directed SMInfo reaches the manager, whose answer needs its TID, pointer and way back") {
    const Message request = poll(kDirected, get(out_and_back(), SmpAttribute::sm_info));
    const Mad mad = Mad::from(request.mad);
    CHECK(request.from.lid == kPermissiveLid);
    CHECK(mad[IB_DRSMP_HOPPTR_F] == 3);
    CHECK(return_path(mad) == Bytes{kOwnPort, 1});

    const Mad response = mad.smp_response(status::kOk, {});
    Mad without_way_back = response;
    without_way_back.bytes.at(Mad::kReturnPathOffset + 2) = 0;
    CHECK(transport.send(request.from, without_way_back.bytes, {}) == std::errc::invalid_argument);
    REQUIRE_FALSE(transport.send(request.from, with_tid(response, mad.tid() + 1).bytes, {}));
    CHECK_FALSE(client.receive(kShort));
    REQUIRE_FALSE(transport.send(request.from, response.bytes, {}));
    CHECK(tid_of(arrived(client.receive(kLong))) == mad.tid());
}

TEST_CASE_METHOD(SmpBench, "A LID-routed SMInfo reaches the manager, as a Get or a Set") {
    Mad mad = get_by_lid(SmpAttribute::sm_info);
    mad.set_method(GENERATE(Method::get, Method::set));
    const Message request = poll({own_lid()}, mad);
    CHECK(request.from.lid == own_lid());
    CHECK(request.from.qp == 0);
    CHECK(Mad::from(request.mad).method() == mad.method());
    REQUIRE_FALSE(transport.send(request.from, Mad::from(request.mad).smp_response(status::kOk, {}).bytes, {}));
    CHECK(tid_of(arrived(client.receive(kLong))) == tid_of(request));
}

TEST_CASE_METHOD(SmpBench, "An SMP is repeated unchanged, and loses a late answer") {
    const Message first = poll(kDirected, get(out_and_back(), SmpAttribute::sm_info), {100ms, 2});
    for (int retry = 0; retry < 2; ++retry) CHECK(arrived(smps.receive(kLong)).mad == first.mad);
    CHECK(arrived(client.receive(kLong)).timed_out);
    REQUIRE_FALSE(transport.send(first.from, Mad::from(first.mad).smp_response(status::kOk, {}).bytes, {}));
    CHECK_FALSE(client.receive(kShort));
    CHECK_FALSE(smps.receive(0ms));
}

TEST_CASE_METHOD(SmpBench, "The manager does not see a Get that is for the port's agent") {
    REQUIRE(client.register_agent(static_cast<unsigned>(MadClass::directed), 1, false) == 0);
    REQUIRE(client.send(kDirected, get(out_and_back(), SmpAttribute::port_info).bytes, {kLong}) == 0);
    CHECK(Mad::from(arrived(client.receive(kLong)).mad).smp_data()[IB_PORT_LID_F] == own_lid());
    CHECK_FALSE(smps.receive(kShort));
}

TEST_CASE_METHOD(SmpBench, "Without a manager SMInfo is unsupported, but a local one gets no answer") {
    transport.close();
    REQUIRE(client.register_agent(static_cast<unsigned>(MadClass::directed), 1, false) == 0);
    REQUIRE(client.send(kDirected, with_tid(get(kHere, SmpAttribute::sm_info), 1).bytes, {50ms}) == 0);
    CHECK_FALSE(client.receive(kShort));
    REQUIRE(client.send(kDirected, with_tid(get(out_and_back(), SmpAttribute::sm_info), 2).bytes, {kLong}) == 0);
    CHECK(Mad::from(arrived(client.receive(kLong)).mad).status() == status::kUnsupported);
    REQUIRE(client.register_agent(static_cast<unsigned>(MadClass::lid_routed), 1, false) == 0);
    REQUIRE(client.send({own_lid()}, get_by_lid(SmpAttribute::sm_info).bytes, {kLong}) == 0);
    CHECK(Mad::from(arrived(client.receive(kLong)).mad).status() == status::kUnsupported);
}

TEST_CASE_METHOD(SmpBench, "IsSM shows in PortInfo and in sysfs, and raises trap 144") {
    const auto shows_in_sysfs = [] { return std::stoul(port_attribute("cap_mask"), nullptr, 0) & capability::kIsSm; };
    CHECK(read(kHere, SmpAttribute::port_info)[IB_PORT_CAPMASK_F] & capability::kIsSm);
    CHECK(shows_in_sysfs());
    // A trap from before this case has the bit clear.
    Attribute notice;
    while (!(notice[IB_NOTICE_DATA_144_CAPMASK_F] & capability::kIsSm))
        notice = Mad::from(arrived(next_trap(trap::kLocalChange, kLong)).mad).smp_data();
    CHECK(notice[IB_NOTICE_ISSUER_LID_F] == own_lid());

    transport.close();
    transport.open({.smp = [this](const Message& answer) { smps.put(answer); }, .only_watches = true});
    CHECK_FALSE(read(kHere, SmpAttribute::port_info)[IB_PORT_CAPMASK_F] & capability::kIsSm);
    CHECK_FALSE(shows_in_sysfs());
}

TEST_CASE_METHOD(SmpBench, "A switch's trap reaches the manager, and a TrapRepress the switch with the whole TID") {
    Attribute info = read(to_leaf(), SmpAttribute::port_info, kNeighbourPort);
    set_state(info, PortState::unchanged);
    info.set(IB_PORT_PHYS_STATE_F, physical::kDisabled);
    Mad disable = Mad::directed(to_leaf(), Method::set, SmpAttribute::port_info, kNeighbourPort);
    disable.set_smp_data(info);
    exchange(kDirected, disable);

    const Message first = arrived(next_trap(trap::kLinkStateChange, kLong));
    CHECK(first.from.lid == leaf_lid());
    CHECK(first.from.qp == 0);
    CHECK(tid_of(arrived(next_trap(trap::kLinkStateChange, kLong))) == tid_of(first));

    Mad repress = Mad::from(first.mad);
    repress.set_method(Method::trap_repress);
    REQUIRE_FALSE(transport.send(first.from, repress.bytes, {}));
    // Copies that were under way come before this answer. The switch would send the next within a second.
    leaf_lid();
    while (traps.receive(0ms)) continue;
    CHECK_FALSE(next_trap(trap::kLinkStateChange, 1s + kShort));
}

}  // namespace
}  // namespace weft::conformance
