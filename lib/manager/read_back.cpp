#include "manager/read_back.hpp"

#include "plan/qos_plan.hpp"

namespace weft {
namespace {

constexpr std::size_t kSweepsPerLap = 360;
constexpr std::size_t kReadingsPerSlice = 32;
constexpr unsigned kBlocksPerReading = 32;
constexpr auto kLongestStarvation = 1s;
/// Drift that is found within this time is mended by one sweep.
constexpr auto kGatherDriftFor = 250ms;
constexpr std::size_t kMostDriftLogged = 8;

std::size_t share_of(std::size_t total, std::size_t least) {
    return std::min(total, std::max(least, total / kSweepsPerLap + 1));
}

/// The switches whose tables are known, and the most blocks that one of them uses.
std::pair<std::vector<Guid>, unsigned> known_lfts(const Fabric& fabric) {
    std::vector<Guid> switches;
    unsigned blocks = 0;
    for (const Node& node : fabric.nodes) {
        if (!node.lft) continue;
        switches.push_back(node.guid);
        blocks = std::max(blocks, node.switch_info[IB_SW_LINEAR_FDB_TOP_F] / kLidsPerBlock + 1);
    }
    return {std::move(switches), blocks};
}

}  // namespace

void ReadBack::add_share(Scope& scope) {
    if (!queue_.empty()) return;
    last_progress_ = context_.scheduler.now();
    const Fabric& fabric = context_.fabric;
    for (std::size_t left = share_of(fabric.nodes.size(), 4); left > 0; --left, ++next_device_) {
        const Guid node = fabric[next_device_ % fabric.nodes.size()].guid;
        const auto lap = static_cast<unsigned>(next_device_ / fabric.nodes.size());
        scope.add(node, Depth::everything);
        for (const Table table : {Table::pkeys, Table::part_of_mft, Table::sl2vl, Table::arbitration})
            queue_.push_back({table, node, lap});
    }
    const auto [switches, blocks] = known_lfts(fabric);
    for (std::size_t left = share_of(switches.size() * blocks, 64); left > 0; --left, ++next_block_) {
        const auto block = static_cast<unsigned>(next_block_ / switches.size() % blocks);
        queue_.push_back({Table::lft, switches[next_block_ % switches.size()], block, 1});
    }
}

/// P_Keys go first, as they decide who may talk. Each slice is spread over many devices.
void ReadBack::queue_everything(const Plan* plan) {
    queue_.clear();
    findings_.unread.clear();
    differences_ = 0;
    const Fabric& fabric = context_.fabric;
    for (const Node& node : fabric.nodes) queue_.push_back({Table::pkeys, node.guid});
    const auto [switches, blocks] = known_lfts(fabric);
    for (unsigned first = 0; first < blocks; first += kBlocksPerReading)
        for (const Guid node : switches) queue_.push_back({Table::lft, node, first, kBlocksPerReading});
    for (const Guid node : switches) queue_.push_back({Table::mft, node});
    if (!plan || !programs_qos(*plan)) return;

    unsigned laps = 1;
    for (const Node& node : fabric.nodes) {
        queue_.push_back({Table::arbitration, node.guid});
        if (node.is_switch()) laps = std::max(laps, node.port_count() + 1);
    }
    for (unsigned lap = 0; lap < laps; ++lap)
        for (const Node& node : fabric.nodes)
            if (lap == 0 || (node.is_switch() && lap <= node.port_count()))
                queue_.push_back({Table::sl2vl, node.guid, lap});
}

void ReadBack::resume(const Plan* plan, multicast::TableWriter& multicast) {
    task_ = read_all(plan, multicast);
    task_.start();
}

void ReadBack::stop() {
    pause();
    queue_.clear();
    findings_ = {};
    drifted_mfts_.clear();
    wants_everything_ = false;
    differences_.reset();
}

bool ReadBack::is_starved() const {
    return (wants_everything_ || !queue_.empty()) && context_.scheduler.now() - last_progress_ > kLongestStarvation;
}

Task ReadBack::read_all(const Plan* plan, multicast::TableWriter& multicast) {
    while (wants_everything_ || !queue_.empty()) co_await read_slice(plan, multicast);
}

Task ReadBack::read_slice(const Plan* plan, multicast::TableWriter& multicast) {
    if (wants_everything_) queue_everything(plan);
    wants_everything_ = false;
    const std::size_t count = std::min(queue_.size(), kReadingsPerSlice);
    Audit audit(context_, findings_);
    std::set<Guid> mfts;
    bool is_whole = false;
    for (std::size_t i = 0; i < count; ++i) {
        const Reading& reading = queue_[i];
        // Each further question to a silent device would cost a timeout.
        if (findings_.unread.contains(reading.node)) continue;
        is_whole |= reading.table == Table::mft;
        if (reading.table == Table::mft || reading.table == Table::part_of_mft)
            mfts.insert(reading.node);
        else
            ask(audit, reading, plan);
    }
    co_await audit.done();
    if (!mfts.empty()) co_await multicast.read_back(mfts, is_whole, drifted_mfts_);
    conclude_slice(count);
}

void ReadBack::ask(Audit& audit, const Reading& reading, const Plan* plan) const {
    const NodeId id = context_.fabric.find(reading.node);
    if (id == kNoNode) return;
    if (reading.table == Table::pkeys) audit.ask_pkeys(id);
    if (reading.table == Table::lft) audit.ask_lft(id, reading.first, reading.blocks);
    if (!plan || !programs_qos(*plan)) return;
    if (reading.table == Table::sl2vl) audit.ask_vl_maps(*plan, id, reading.first);
    if (reading.table == Table::arbitration) audit.ask_arbitration(*plan, id);
}

void ReadBack::conclude_slice(std::size_t readings) {
    queue_.erase(queue_.begin(), queue_.begin() + readings);
    last_progress_ = context_.scheduler.now();
    if (queue_.empty() || last_progress_ - last_report_ >= kGatherDriftFor) report_drift_found();
    if (!queue_.empty()) return;
    if (differences_)
        context_.log(Level::info, "all tables read back: {} differed, and {} devices did not answer", *differences_,
                     findings_.unread.size());
    differences_.reset();
    findings_.unread.clear();
}

void ReadBack::report_drift_found() {
    std::vector<Drift> drift(findings_.drift.begin(), findings_.drift.end());
    findings_.drift.clear();
    for (std::size_t i = 0; i < std::min(drift.size(), kMostDriftLogged); ++i)
        report_drift(context_.log, drift[i].what);
    if (drift.size() > kMostDriftLogged)
        context_.log(Level::warning, "so have {} more tables", drift.size() - kMostDriftLogged);
    // The multicast writer has logged its own.
    for (const Guid guid : std::exchange(drifted_mfts_, {})) {
        const NodeId id = context_.fabric.find(guid);
        if (id != kNoNode) drift.push_back({"the multicast table of switch " + context_.fabric[id].name()});
    }
    if (drift.empty()) return;
    last_report_ = context_.scheduler.now();
    if (differences_) *differences_ += drift.size();
    on_drift_(drift);
}

}  // namespace weft
