#include "discover/read_back.hpp"

#include "plan/qos_plan.hpp"

namespace weft {
namespace {

constexpr std::size_t kSweepsPerLap = 360;
constexpr std::size_t kReadingsPerSlice = 32;
constexpr unsigned kBlocksPerReading = 32;
constexpr auto kLongestStarvation = 1s;
constexpr auto kTurnWhenStarved = 20ms;
/// A device that is still awaited so long into a slice, so many times, counts as one that does not answer.
constexpr auto kUsualSlice = 10ms;
constexpr unsigned kMostDelays = 16;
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
    last_turn_ = context_.scheduler.now();
    const Fabric& fabric = context_.fabric;
    for (std::size_t left = share_of(fabric.nodes.size(), 4); left > 0; --left, ++next_device_) {
        const Guid node = fabric[next_device_ % fabric.nodes.size()].guid;
        const auto lap = static_cast<unsigned>(next_device_ / fabric.nodes.size());
        scope.add(node, Depth::everything);
        queue_.push_front({Table::part_of_mft, node});
        for (const Table table : {Table::pkeys, Table::sl2vl, Table::arbitration}) queue_.push_back({table, node, lap});
    }
    const auto [switches, blocks] = known_lfts(fabric);
    for (std::size_t left = share_of(switches.size() * blocks, 64); left > 0; --left, ++next_block_) {
        const auto block = static_cast<unsigned>(next_block_ / switches.size() % blocks);
        queue_.push_back({Table::lft, switches[next_block_ % switches.size()], block, 1});
    }
}

void ReadBack::add_everything() {
    if (queue_.empty() && !wants_everything_) last_turn_ = context_.scheduler.now();
    wants_everything_ = true;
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

void ReadBack::pause() {
    task_ = {};
    const bool is_late = context_.scheduler.now() - slice_started_ >= kUsualSlice;
    for (Reading& reading : slice_) {
        if (!reading.is_mft() && !audit_->awaits(reading.node)) continue;
        if (is_late && !reading.is_mft()) ++reading.delays;
        if (reading.delays < kMostDelays)
            queue_.push_back(reading);
        else
            findings_.unread.insert(reading.node);
    }
    slice_.clear();
    audit_.reset();
}

Task ReadBack::take_turn_if_starved(const Plan* plan, multicast::TableWriter& multicast) {
    if (context_.scheduler.now() - last_turn_ <= kLongestStarvation) co_return;
    resume(plan, multicast);
    if (idle()) co_return;
    Pause turn(context_.scheduler, kTurnWhenStarved);
    co_await turn;
    pause();
    last_turn_ = context_.scheduler.now();
}

Task ReadBack::read_all(const Plan* plan, multicast::TableWriter& multicast) {
    if (wants_everything_) queue_everything(plan);
    wants_everything_ = false;
    for (review(); !queue_.empty(); review()) co_await read_slice(plan, multicast);
}

/// A slice has either multicast tables or others, so that no host can hold up the former.
Task ReadBack::read_slice(const Plan* plan, multicast::TableWriter& multicast) {
    slice_started_ = context_.scheduler.now();
    audit_.emplace(context_, findings_);
    const Table first = queue_.front().table;
    const bool is_mft = queue_.front().is_mft();
    std::set<Guid> mfts;
    for (; !queue_.empty() && slice_.size() < kReadingsPerSlice && queue_.front().is_mft() == is_mft;
         queue_.pop_front()) {
        const Reading& reading = queue_.front();
        // Each further question to a silent device would cost a timeout.
        if (findings_.unread.contains(reading.node)) continue;
        slice_.push_back(reading);
        if (is_mft)
            mfts.insert(reading.node);
        else
            ask(reading, plan);
    }
    co_await audit_->done();
    if (is_mft) co_await multicast.read_back(mfts, first == Table::mft, drifted_mfts_);
    slice_.clear();
    last_turn_ = context_.scheduler.now();
}

void ReadBack::ask(const Reading& reading, const Plan* plan) {
    const NodeId id = context_.fabric.find(reading.node);
    if (id == kNoNode) return;
    if (reading.table == Table::pkeys) {
        audit_->ask_pkeys(id);
        audit_->ask_reordered_sls(id);
    }
    if (reading.table == Table::lft) audit_->ask_lft(id, reading.first, reading.blocks);
    if (!plan || !programs_qos(*plan)) return;
    if (reading.table == Table::sl2vl) audit_->ask_vl_maps(*plan, id, reading.first);
    if (reading.table == Table::arbitration) audit_->ask_arbitration(*plan, id);
}

void ReadBack::review() {
    if (queue_.empty() || context_.scheduler.now() - last_report_ >= kGatherDriftFor) report_drift_found();
    if (!queue_.empty()) return;
    if (differences_)
        context_.events.emit(event::kReadBack, "all tables read back: {} differed, and {} devices did not answer",
                             *differences_, findings_.unread.size());
    differences_.reset();
    findings_.unread.clear();
}

void ReadBack::report_drift_found() {
    std::vector<Drift> drift(findings_.drift.begin(), findings_.drift.end());
    findings_.drift.clear();
    for (std::size_t i = 0; i < std::min(drift.size(), kMostDriftLogged); ++i)
        report_drift(context_.events, drift[i].what, drift[i].place);
    if (drift.size() > kMostDriftLogged)
        context_.events.emit(event::kDrift, "so have {} more tables", drift.size() - kMostDriftLogged);
    // The multicast writer has logged its own.
    for (const Guid guid : std::exchange(drifted_mfts_, {})) {
        const NodeId id = context_.fabric.find(guid);
        if (id != kNoNode)
            drift.push_back({"the multicast table of switch " + context_.fabric[id].name(), false, {guid, 0}});
    }
    if (drift.empty()) return;
    last_report_ = context_.scheduler.now();
    if (differences_) *differences_ += drift.size();
    on_drift_(drift);
}

}  // namespace weft
