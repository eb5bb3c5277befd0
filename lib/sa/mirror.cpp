#include "sa/mirror.hpp"

#include "mad/registrations.hpp"

namespace weft::sa {
namespace {

struct MirroredTable {
    SaAttribute attribute;
    std::size_t record_size;
    std::vector<Bytes> Registrations::*list;
};

constexpr std::array kMirroredTables{
    MirroredTable{SaAttribute::guid_info_record, guid_info_record::kSize, &Registrations::aliases},
    MirroredTable{SaAttribute::service_record, service_record::kSize, &Registrations::services},
    MirroredTable{SaAttribute::inform_info_record, inform_info_record::kSize, &Registrations::subscriptions},
    MirroredTable{SaAttribute::member_record, member_record::kSize, &Registrations::members},
};

/// The kernel's timeout runs until the last segment has come.
constexpr Patience kTablePatience{10s, 0};
constexpr Duration kShortestRound = 2s;
constexpr Duration kLongestRound = 30s;
/// Large tables are asked for less often, to spare the master.
constexpr std::size_t kBytesPerSecond = std::size_t{256} << 10;
constexpr unsigned kFailuresBeforeWarning = 5;

bool has_alias(ByteView record) {
    for (unsigned index = guid_info_record::kBlock.read(record) == 0; index < 8; ++index)
        if (guid_info_record::slot(index).read(record) != 0) return true;
    return false;
}

}  // namespace

void Mirror::follow(const std::optional<MasterAddress>& master) {
    if (master_ == master) return;
    master_ = master;
    failures_ = 0;
    start_round(0s);
}

void Mirror::start_round(Duration delay) {
    copy_ = {};
    table_ = 0;
    bytes_ = 0;
    tid_ = 0;
    timer_.stop();
    if (master_) timer_.start(delay, [this] { ask(); });
}

void Mirror::ask() {
    Mad mad = Mad::request(MadClass::administration, Method::get_table,
                           static_cast<std::uint16_t>(kMirroredTables.at(table_).attribute));
    tid_ = ++queries_ | 0x80000000;
    mad.set_wide(IB_MAD_TRID_F, tid_);
    mad.set_wide(IB_SA_MKEY_F, master_->sa_key);
    sender_.send(master_->address, mad.bytes, kTablePatience);
    timer_.start(kTablePatience.timeout + 1s, [this] { fail_round(); });
}

void Mirror::fail_round() {
    on_copy_(std::nullopt);
    ++failures_;
    if (failures_ == kFailuresBeforeWarning)
        events_.emit(
            event::kSaProblem,
            "cannot copy the master's groups and services, so a takeover may change MLIDs; check that both have "
            "the same sa_key");
    start_round(failures_ < kFailuresBeforeWarning ? kShortestRound : kLongestRound);
}

void Mirror::receive(const Message& message) {
    const Mad header = Mad::from(message.mad);
    if (tid_ == 0 || static_cast<std::uint32_t>(header.tid()) != tid_) return;
    if (message.timed_out || header.status() != status::kOk || message.mad.size() < kSaHeaderSize) return fail_round();
    const MirroredTable& table = kMirroredTables.at(table_);
    const ByteView records = ByteView(message.mad).subspan(kSaHeaderSize);
    const std::size_t stride = header[IB_SA_ATTROFFS_F] * std::size_t{8};
    // A table that was cut short would drop the members that it lacks.
    if (stride != 0 && (stride < table.record_size || records.size() % stride != 0)) return fail_round();
    for (std::size_t at = 0; stride != 0 && at < records.size(); at += stride) {
        const ByteView record = records.subspan(at, table.record_size);
        if (table.attribute != SaAttribute::guid_info_record || has_alias(record))
            (copy_.*table.list).emplace_back(record.begin(), record.end());
    }
    bytes_ += records.size();
    ++table_;
    if (table_ < kMirroredTables.size()) return ask();
    failures_ = 0;
    on_copy_(std::move(copy_));
    start_round(std::clamp<Duration>(1s * (bytes_ / kBytesPerSecond), kShortestRound, kLongestRound));
}

}  // namespace weft::sa
