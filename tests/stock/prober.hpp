// Asks the SA through libibumad, and prints each answer in a form that can be compared line by line.
#pragma once

#include <string>

#include "mad/mad.hpp"

namespace weft::stock {

/// A field of the record, and its bit in the component mask. The layouts here are not taken from the SA under test.
struct Field {
    BitField place;
    /// Negative for a field that is sent without its bit.
    int bit = -1;
    std::uint64_t value = 0;

    Field operator()(std::uint64_t wanted) const { return {place, bit, wanted}; }
};
using Fields = std::vector<Field>;
Fields operator+(Fields first, const Fields& second);

struct RecordType {
    std::string name;
    std::uint16_t attribute;
    std::size_t size;
};

struct Question {
    Method method;
    Fields fields;
    std::uint64_t key = 0;
    std::uint32_t modifier = 0;
    bool may_go_unanswered = false;
};

class Prober {
public:
    Prober();

    Guid own_guid() const { return own_guid_; }
    /// Prints `TYPE/LABEL OUTCOME`, and `TYPE/LABEL HEX` for each record. Returns the records.
    std::vector<Bytes> ask(const RecordType& type, const std::string& label, const Question& question);
    /// With Get and with GetTable.
    void look_up(const RecordType& type, const std::string& label, const Fields& fields, std::uint64_t key = 0);

private:
    Bytes exchange(const Mad& request, int timeout_ms) const;

    int descriptor_ = -1;
    int agent_ = -1;
    Lid manager_ = 0;
    Guid own_guid_ = 0;
    std::uint32_t last_tid_ = 0;
};

/// For the fabric of differential.sh.
void ask_everything(Prober& prober);

}  // namespace weft::stock
