// The steering file, with the ledger that lets two managers merge theirs.
#include "base/digest.hpp"
#include "state/formats.hpp"

namespace weft {
namespace {

/// In the order of OrderSubject::Kind.
constexpr std::array<std::string_view, 4> kSubjectKinds{"drain", "partition", "member", "revocation"};

std::uint64_t ledger_number(std::string_view text, std::uint64_t most = UINT64_MAX) {
    const auto number = parse_number(text);
    if (!number || *number > most) fail("the ledger has {}, which is not a number up to {:#x}", quote(text), most);
    return *number;
}

/// "member 0x0005 0x0002c90000000001 0x5e1f0c2a9b3d4e6f 7", and then the former name of a partition.
void read_entry(const std::string& text, Orders& orders) {
    const std::vector<std::string_view> words = split(text, " ");
    const auto* kind = words.size() < 5 ? kSubjectKinds.end() : std::ranges::find(kSubjectKinds, words[0]);
    if (kind == kSubjectKinds.end()) fail("{} is not an entry of the ledger", quote(text));
    const OrderSubject subject{static_cast<OrderSubject::Kind>(kind - kSubjectKinds.begin()),
                               static_cast<std::uint16_t>(ledger_number(words[1], policy::kDefaultPartition)),
                               ledger_number(words[2])};
    const Stamp stamp{ledger_number(words[3]), ledger_number(words[4])};
    if (!orders.seen.contains(stamp.writer) || orders.seen.at(stamp.writer) < stamp.number)
        fail("{} is later than all that the ledger has seen", quote(text));
    const std::size_t end = words[4].data() + words[4].size() - text.data();
    orders.ledger[subject] = {stamp, printable(text.substr(std::min(end + 1, text.size())))};
}

}  // namespace

void read_fields(const nlohmann::json& json, Orders& orders) {
    read_fields(json, orders.steering);
    if (json.contains("ledger")) {
        for (const auto& writer : json.at("seen").items())
            orders.seen[ledger_number(writer.key())] =
                stored_number<std::uint64_t>(json.at("seen"), writer.key().c_str(), INT64_MAX);
        for (const nlohmann::json& entry : stored_list(json, "ledger")) read_entry(entry.get<std::string>(), orders);
    }
    // A file from before the ledger, or one mended by hand, has facts without a stamp. Their writer is the file itself,
    // so they get the same stamp however often it is read.
    orders.change(orders.steering,
                  Digest().add(json.dump(-1, ' ', false, StoredJson::error_handler_t::replace)).value());
}

void write_fields(const Orders& orders, StoredJson& json) {
    write_fields(orders.steering, json);
    json["seen"] = StoredJson::object();
    for (const auto& [writer, number] : orders.seen) json["seen"][guid_text(writer)] = number;
    StoredJson ledger = StoredJson::array();
    for (const auto& [subject, entry] : orders.ledger)
        ledger.push_back(fmt::format("{} {:#06x} {:#018x} {:#018x} {}{}{}",
                                     kSubjectKinds.at(static_cast<std::size_t>(subject.kind)), subject.number,
                                     subject.guid, entry.stamp.writer, entry.stamp.number,
                                     entry.former_name.empty() ? "" : " ", entry.former_name));
    json["ledger"] = std::move(ledger);
}

}  // namespace weft
