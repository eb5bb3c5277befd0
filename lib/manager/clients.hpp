// The loop's side of serving clients: it hands the SA its views, and carries what they register to the devices and
// to the store.
#pragma once

#include "manager/former_clients.hpp"
#include "multicast/table_writer.hpp"
#include "multicast/top_writer.hpp"
#include "opensm/records.hpp"
#include "policy/partitions.hpp"
#include "program/alias_writer.hpp"
#include "sa/server.hpp"
#include "state/state.hpp"

namespace weft {

class Clients {
public:
    struct Hooks {
        /// MulticastFDBTop must rise, which a sweep does.
        Action need_sweep;
        std::function<void(const std::vector<Failure>&)> failed;
        std::function<void(const std::vector<Place>&)> reregister;
        Action tried_to_copy;
        Action records_changed;
    };

    Clients(SweepContext& context, Transport& transport, Scheduler& administration, State& state, Hooks hooks,
            std::optional<Registrations> inherited);

    /// We are master. `snapshot` is null while there is nothing to answer from.
    void serve(std::shared_ptr<const Snapshot> snapshot, std::vector<sa::KnownManager> managers = {});
    /// We have just become master, and have not read the devices yet. Nothing is written for the clients until `serve`.
    void serve_from_copy(std::shared_ptr<const Snapshot> snapshot, std::vector<sa::KnownManager> managers);
    void update(std::vector<sa::KnownManager> managers);
    /// We are master, and must write nothing until the next `serve`.
    void suspend();
    bool is_served() const { return term_ != nullptr; }
    /// We have handed over. Hosts that have not heard of the new master still get answers, but can register nothing.
    void retire();
    /// The process should live on for those hosts. This ends within 30 s, and `records_changed` is then called.
    bool is_still_asked() const { return former_clients_.are_asking(); }
    /// We are not. `master` is the LID to copy from, or 0.
    void stand_by(Lid master = 0);
    /// What the next term is to start from.
    void inherit(Registrations registrations);
    /// Stores what is registered, for a restart. The SA's scheduler has stopped.
    void finish();

    /// Looks for running hosts whose registrations we do not have, since they were out of our sight.
    void note_unknown_hosts(Lid sm_lid, const std::vector<NodeId>& among);
    std::vector<Place> take_unknown_hosts() { return std::exchange(term_->unknown_hosts, {}); }
    /// Only while serving.
    multicast::TableWriter& multicast() { return term_->multicast; }
    void read_aliases_back() { term_->aliases.read_back(); }
    /// Those of IPoIB, as last stored or copied.
    const std::vector<policy::Group>& broadcast_groups() const { return broadcast_groups_; }
    Task write_multicast_top(const Plan& plan);
    bool needs_sweep() const { return term_ && term_->tops.blocks() < term_->multicast.membership().blocks(); }

    Records records() const {
        return {.multicast_tables = term_ ? term_->view.multicast_tables : nullptr, .registrations = registrations_};
    }
    sa::Server& administration() { return server_; }
    const sa::Server& administration() const { return server_; }
    bool tables_are_written() const { return !term_ || (term_->multicast.idle() && term_->aliases.idle()); }
    bool idle() const { return server_.idle() && tables_are_written(); }

private:
    /// What lasts for one time as master.
    struct Term {
        Term(SweepContext& context, multicast::TableWriter::Hooks hooks)
            : multicast(context, std::move(hooks)), aliases(context) {}

        multicast::TableWriter multicast;
        AliasWriter aliases;
        multicast::TopWriter tops;
        sa::View view;
        std::vector<Place> unknown_hosts;
    };
    /// Passes the SA's lines to the loop.
    class RemoteLog final : public EventSink {
    public:
        explicit RemoteLog(Clients& clients) : clients_(clients) {}
        bool wants(Level /*level*/) const override { return true; }
        void write(const Event& event) override;

    private:
        Clients& clients_;
    };

    void on_loop(Action action);
    void start_term();
    void store(Registrations registrations, bool is_last);
    void apply(sa::Changes changes);
    void on_tables_written();
    void reregister(const std::vector<Guid>& ports);

    SweepContext& context_;
    Hooks hooks_;
    State& state_;
    StoredRegistrations recalled_;
    /// As last stored by a master.
    std::shared_ptr<const Registrations> registrations_;
    std::vector<policy::Group> broadcast_groups_;
    RemoteLog remote_log_{*this};
    sa::Server server_;
    FormerClients former_clients_{context_, server_, [this] { hooks_.records_changed(); }};
    std::unique_ptr<Term> term_;
    std::uint64_t term_number_ = 0;
    bool checks_strangers_ = false;
    std::shared_ptr<void> alive_ = std::make_shared<char>();
};

}  // namespace weft
