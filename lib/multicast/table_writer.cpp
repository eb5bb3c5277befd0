#include "multicast/table_writer.hpp"

#include "multicast/table_bits.hpp"

namespace weft::multicast {
namespace {

/// Long enough for the largest subnet to be told to rejoin, and to do so.
constexpr auto kInheritanceLasts = 120s;
constexpr auto kFirstRetry = 100ms;
constexpr unsigned kMostRetries = 6;
/// Half of the SMPs that can be under way at all, so that a repair finds room however wide the window is.
constexpr unsigned kMostLanes = 64;

}  // namespace

TableWriter::TableWriter(SweepContext& context, Hooks hooks)
    : context_(context),
      hooks_(std::move(hooks)),
      start_(context.scheduler),
      inheritance_(context.scheduler),
      batch_(context.smps) {}

void TableWriter::prepare(const Plan& plan) {
    const Fabric& fabric = context_.fabric;
    next_tree_ = std::make_unique<Tree>(fabric, plan.tables);
    for (const Tree::Switch& entry : next_tree_->switches()) {
        if (is_frozen(entry)) continue;
        Written& written = context_.held[{fabric.find(entry.guid), 0}].written;
        if (!written.mft) to_forget_.insert(entry.guid);
        written.mft = true;
    }
    keep_branches_to_members();
    fence_frozen_switches();
    is_pruned_ = is_within_tree();
    may_grow_ = is_awaited_ = false;
    failed_passes_ = 0;
    kick();
}

void TableWriter::resume() {
    may_grow_ = true;
    kick();
}

void TableWriter::update(Attachments changes) {
    has_heard_from_sa_ = true;
    membership_.update(std::move(changes));
    if (!start_.running()) kick();
}

void TableWriter::Known::hold(std::size_t piece, const Attribute& data) {
    held.pieces[piece] = data;
    shown = nullptr;
    ports.reset();
}

MulticastTables TableWriter::tables() const {
    MulticastTables result;
    for (const auto& [guid, known] : known_) {
        if (!known.shown) known.shown = std::make_shared<const MulticastTable>(known.held);
        result.emplace_hint(result.end(), guid, known.shown);
    }
    return result;
}

/// A pass that is running looks for more work when it ends.
void TableWriter::kick(Duration delay) {
    start_.start(delay, [this] {
        if (task_.running() || (!tree_ && !next_tree_)) return;
        task_ = pass();
        task_.start();
    });
}

Task TableWriter::pass() {
    if (found_drift_ || next_tree_) {
        found_drift_ = false;
        must_prune_ = true;
        is_planned_ = false;
    }
    if (next_tree_) {
        tree_ = std::move(next_tree_);
        const std::set<Guid> forgotten = std::exchange(to_forget_, {});
        std::erase_if(known_, [&](const auto& entry) {
            return forgotten.contains(entry.first) ||
                   !std::ranges::binary_search(tree_->switches(), entry.first, {}, &Tree::Switch::guid);
        });
    }
    for (auto& [guid, known] : known_) known.delay = {};
    const Step read = [this](auto number, Known& known, const Action& then) { return read_next(number, known, then); };
    const auto write = [this](bool only_prunes) -> Step {
        return [=, this](auto number, Known& known, const Action& then) {
            return write_next(number, known, only_prunes, then);
        };
    };
    const Step prune = write(true);
    const Step grow = write(false);

    co_await for_all_switches(read);
    fence_frozen_switches();
    if (must_prune_) co_await for_all_switches(prune);
    must_prune_ = !failures_.empty();
    fence_frozen_switches();
    is_pruned_ = is_within_tree();
    must_prune_ |= !is_pruned_;
    if (is_pruned_ && drained_at_ > context_.scheduler.now()) {
        Pause drain(context_.scheduler, drained_at_ - context_.scheduler.now());
        co_await drain;
    }
    const bool grows = is_pruned_ && !next_tree_ && may_grow_ && has_heard_from_sa_;
    if (grows) {
        plan_masks();
        co_await for_all_switches(grow);
    }

    const std::vector<Failure> failures = std::exchange(failures_, {});
    if (next_tree_) co_return kick();
    if (!failures.empty()) {
        hooks_.failed(failures);
        if (failed_passes_ < kMostRetries) kick(kFirstRetry * (1U << failed_passes_++));
        co_return;
    }
    failed_passes_ = 0;
    if (grows) hooks_.written();
    const bool has_more = !grows || !is_planned_ || membership_.has_changes();
    if (found_drift_ || !is_pruned_ || (may_grow_ && has_heard_from_sa_ && has_more)) kick();
}

/// One SMP at a time to each switch, and half of the window in all, leaves room for a repair.
Task TableWriter::for_all_switches(Step step) {
    const std::vector<Tree::Switch>& switches = tree_->switches();
    std::uint32_t next = 0;
    std::function<void(std::uint32_t)> work_on = [&](std::uint32_t number) {
        for (; number < switches.size() && !next_tree_; number = next++)
            if (step(number, known_[switches[number].guid], [&work_on, number] { work_on(number); })) return;
    };
    const unsigned window = context_.settings->max_wire_smps;
    const unsigned lanes = window == 0 ? 16 : std::min((window + 1) / 2, kMostLanes);
    for (unsigned lane = 0; lane < lanes && next < switches.size(); ++lane) work_on(next++);
    co_await batch_.done();
}

void TableWriter::fail(std::uint32_t switch_number, std::uint32_t modifier, const Reply& reply) {
    const std::string problem = reply.ok() ? "the reply shows other values" : reply.problem();
    const Guid guid = tree_->switches()[switch_number].guid;
    failures_.push_back(
        {{guid, 0}, SmpAttribute::mft, modifier, problem, reply.answered, false, known_[guid].target.route});
}

/// Sweeps change directed routes and M_Keys without making a new tree, so each SMP takes those of the moment. Fails if
/// the model has lost the switch.
bool TableWriter::aim(std::uint32_t switch_number, Known& known) {
    const NodeId id = context_.fabric.find(tree_->switches()[switch_number].guid);
    if (id == kNoNode) {
        fail(switch_number, 0, {});
        return false;
    }
    known.target = target_of(context_.fabric, {id, 0});
    return true;
}

bool TableWriter::has_failed(Guid guid) const {
    return std::ranges::count(failures_, Place{guid, 0}, &Failure::place) > 0;
}

unsigned TableWriter::blocks_to_read(const Tree::Switch& entry) const {
    if (context_.quarantine.holds({{entry.guid, 0}, DeviceFault::silent})) return 0;
    return std::min(std::max(membership_.blocks(), entry.exposed), entry.capacity);
}

bool TableWriter::read_next(std::uint32_t switch_number, Known& known, const Action& then) {
    const Tree::Switch& entry = tree_->switches()[switch_number];
    known.held.positions = known.wanted.positions = entry.port_count / kPortsPerMask + 1;
    if (known.held.blocks() >= blocks_to_read(entry)) {
        known.is_read |= known.held.blocks() > 0 || entry.capacity == 0;
        return false;
    }
    if (has_failed(entry.guid) || !aim(switch_number, known)) return false;
    const std::uint32_t modifier = known.held.modifier(known.held.pieces.size());
    batch_.get(known.target, SmpAttribute::mft, modifier,
               [=, this, &known, asked = context_.scheduler.now()](const Reply& reply) {
                   if (!reply.ok()) {
                       fail(switch_number, modifier, reply);
                       return then();
                   }
                   note_delay(switch_number, known, asked);
                   known.held.pieces.emplace_back();
                   known.hold(known.held.pieces.size() - 1, reply.data);
                   known.wanted.pieces.emplace_back();
                   known.seen_at.push_back(++replies_);
                   known.is_settled = is_planned_ = false;
                   must_prune_ |= reply.data != Attribute{};
                   if (known.held.pieces.size() % known.held.positions == 0 &&
                       membership_.inherit(*tree_, switch_number, known.held, known.held.blocks() - 1))
                       inheritance_.start(kInheritanceLasts, [this] {
                           membership_.drop_inherited();
                           kick();
                       });
                   then();
               });
    return true;
}

void TableWriter::plan_masks() {
    std::vector<Known*> by_number;
    for (const Tree::Switch& entry : tree_->switches()) by_number.push_back(&known_[entry.guid]);
    std::set<Lid> mlids = membership_.take_changes();
    if (!is_planned_) {
        is_planned_ = true;
        mlids = membership_.in_use();
        for (Known* known : by_number) {
            std::ranges::fill(known->wanted.pieces, Attribute{});
            known->is_settled = false;
        }
    } else {
        for (Known* known : by_number) {
            for (const Lid mlid : mlids) {
                if (block_of(mlid) >= known->wanted.blocks() || ports_of(known->wanted, mlid).none()) continue;
                clear_ports(known->wanted, mlid);
                known->is_settled = false;
            }
        }
    }
    for (const Lid mlid : mlids) {
        for (const auto& [number, ports] : tree_->masks(membership_.of(mlid))) {
            Known& known = *by_number[number];
            tree_->keep({number, ports});
            // If this MLID came after the reading, the next pass reads its block.
            if (block_of(mlid) >= known.wanted.blocks()) {
                is_planned_ &= block_of(mlid) >= blocks_to_read(tree_->switches()[number]);
                continue;
            }
            add_ports(known.wanted, mlid, ports);
            known.is_settled = false;
        }
    }
}

bool TableWriter::write_next(std::uint32_t switch_number, Known& known, bool only_prunes, Action then) {
    const Tree::Switch& entry = tree_->switches()[switch_number];
    if ((!only_prunes && known.is_settled) || is_frozen(entry) || has_failed(entry.guid)) return false;
    for (std::size_t piece = 0; piece < known.held.pieces.size(); ++piece) {
        const Attribute data = only_prunes ? limited_to(known.held, piece, entry.kept) : known.wanted.pieces[piece];
        if (data == known.held.pieces[piece] && (only_prunes || !known.doubtful.contains(piece))) continue;
        if (!aim(switch_number, known)) return false;
        const bool stops_traffic = only_prunes && (possible_ports(entry) & entry.running & ~entry.kept).any();
        known.seen_at[piece] = kBeingSet;
        known.hold(piece, united(known.held.pieces[piece], data));
        batch_.set(known.target, SmpAttribute::mft, known.held.modifier(piece), data,
                   [=, this, &known, then = std::move(then), asked = context_.scheduler.now()](const Reply& reply) {
                       if (stops_traffic) drained_at_ = context_.scheduler.now() + kDrainTime;
                       note_delay(switch_number, known, asked);
                       confirm_set(switch_number, known, piece, data, reply, then);
                   });
        return true;
    }
    known.is_settled = !only_prunes;
    return false;
}

/// Some firmware answers a Set with the old values and carries it out all the same, so a Get has the last word.
void TableWriter::confirm_set(std::uint32_t switch_number, Known& known, std::size_t piece, const Attribute& data,
                              const Reply& to_set, const Action& then) {
    const Tree::Switch& entry = tree_->switches()[switch_number];
    const auto conclude = [=, this, &known](const Reply& reply) {
        note_set(switch_number, known, piece, data, reply);
        then();
    };
    if (!to_set.ok() || have_same_ports(to_set.data, data, piece, entry.port_count)) return conclude(to_set);
    batch_.get(known.target, SmpAttribute::mft, known.held.modifier(piece), conclude);
}

void TableWriter::note_set(std::uint32_t switch_number, Known& known, std::size_t piece, const Attribute& data,
                           const Reply& reply) {
    known.seen_at[piece] = ++replies_;
    if (reply.ok() && have_same_ports(reply.data, data, piece, tree_->switches()[switch_number].port_count)) {
        known.hold(piece, data);
        known.doubtful.erase(piece);
        return;
    }
    if (reply.ok()) known.hold(piece, united(known.held.pieces[piece], reply.data));
    known.doubtful.insert(piece);
    fail(switch_number, known.held.modifier(piece), reply);
}

}  // namespace weft::multicast
