#include "tests/stock/prober.hpp"

#include <fmt/ranges.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>

#include <algorithm>

#include "base/error.hpp"

namespace weft::stock {
namespace {

/// Only ends a hung test. Nothing is asked twice, since a Set would then run twice.
constexpr int kAnswerTimeoutMs = 30'000;
constexpr int kSilenceMs = 500;
constexpr int kLongestAnswer = 1 << 18;
constexpr std::size_t kRecordsAt = offsetof(umad_sa_packet, data);

std::vector<Bytes> records_in(const Bytes& answer, const RecordType& type) {
    const Mad header = Mad::from(answer);
    const bool is_table = header[IB_SA_RMPP_FLAGS_F] & UMAD_RMPP_FLAG_ACTIVE;
    const std::size_t stride = is_table ? header[IB_SA_ATTROFFS_F] * 8 : kMadSize;
    std::vector<Bytes> records;
    if (header.status() != 0 || stride == 0) return records;
    for (std::size_t at = kRecordsAt; at + type.size <= answer.size(); at += stride)
        records.emplace_back(answer.begin() + at, answer.begin() + at + type.size);
    return records;
}

}  // namespace

Fields operator+(Fields first, const Fields& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Prober::Prober() {
    // By name, since the questions join groups and register services, which is not for a real subnet.
    umad_port_t port{};
    if (umad_get_port("sim0", 1, &port) < 0) fail("there is no device sim0; run this under weft-sim");
    manager_ = port.sm_lid;
    own_guid_ = be64toh(port.port_guid);
    umad_release_port(&port);
    descriptor_ = umad_open_port("sim0", 1);
    agent_ = umad_register(descriptor_, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, UMAD_RMPP_VERSION, nullptr);
    if (agent_ < 0) fail("cannot register for the SA class");
}

/// Empty if no answer came.
Bytes Prober::exchange(const Mad& request, int timeout_ms) const {
    Bytes buffer(umad_size() + kLongestAnswer);
    umad_set_addr(buffer.data(), manager_, 1, 0, static_cast<int>(UMAD_QKEY));
    std::ranges::copy(request.bytes, buffer.begin() + umad_size());
    int length = kLongestAnswer;
    if (umad_send(descriptor_, agent_, buffer.data(), kMadSize, timeout_ms, 0) < 0 ||
        umad_recv(descriptor_, buffer.data(), &length, -1) < 0)
        fail("cannot ask the SA: errno {}", errno);
    if (umad_status(buffer.data()) != 0) return {};
    return {buffer.begin() + umad_size(), buffer.begin() + umad_size() + length};
}

std::vector<Bytes> Prober::ask(const RecordType& type, const std::string& label, const Question& question) {
    Mad request = Mad::request(MadClass::administration, question.method, type.attribute, question.modifier);
    request.set_wide(IB_MAD_TRID_F, ++last_tid_);
    request.set_wide(IB_SA_MKEY_F, question.key);
    request.set(IB_SA_ATTROFFS_F, (type.size + 7) / 8);
    if (question.method == Method::get_multi) request.set(IB_SA_RMPP_FLAGS_F, UMAD_RMPP_FLAG_ACTIVE);
    std::uint64_t mask = 0;
    for (const Field& field : question.fields) {
        field.place.write(std::span(request.bytes).subspan(kRecordsAt), field.value);
        if (field.bit >= 0) mask |= std::uint64_t{1} << field.bit;
    }
    request.set_wide(IB_SA_COMPMASK_F, mask);

    const Bytes answer = exchange(request, question.may_go_unanswered ? kSilenceMs : kAnswerTimeoutMs);
    const Mad header = Mad::from(answer);
    std::vector<Bytes> records = records_in(answer, type);
    const std::string name = type.name + "/" + label;
    if (answer.empty())
        fmt::print("{} silence\n", name);
    else
        fmt::print("{} method={:#x},attribute={:#x},status={:#06x}\n", name, answer[3], header.attribute_id(),
                   header.status());
    for (const Bytes& record : records) fmt::print("{} {:02x}\n", name, fmt::join(record, ""));
    return records;
}

void Prober::look_up(const RecordType& type, const std::string& label, const Fields& fields, std::uint64_t key) {
    ask(type, label + "/get", {Method::get, fields, key});
    ask(type, label + "/table", {Method::get_table, fields, key});
}

}  // namespace weft::stock
