# frozen_string_literal: true

require "digest"
require_relative "text"

module Rubylab
  # Whether the variants did the same work and got the same answer, judged from their pilots.
  class Agreement
    CONTEXT_BYTES = 40
    SET_CHECK = "If both are right, set `check:` to what must agree, or to false"
    IDLE_SEED = "Every seed gave the same data and the same result, so the seeds test nothing; build the input " \
                "from `seed`."

    #: (String) -> String
    def self.digest(text) = Digest::SHA256.hexdigest(text)[0, 16].to_s

    #: (Array[Array[Meters::Pilot]]) -> bool
    def self.seed_ignored?(pilots_by_seed)
      firsts = pilots_by_seed.filter_map(&:first)
      firsts.size > 1 && firsts.uniq { |pilot| [pilot.input, pilot.output] }.one?
    end

    #: (Array[Meters::Pilot], strict: bool) -> void
    def initialize(pilots, strict:)
      @pilots = pilots
      @strict = strict
    end

    # Yields the variant, the message, and whether it voids the comparison.
    #: () { (String, String, bool) -> void } -> void
    def each_problem
      reference, *others = @pilots
      return unless reference

      others.each do |pilot|
        if pilot.output != reference.output
          advice = @strict ? SET_CHECK : "Make sure that both do the same job"
          shown = difference(reference, pilot, &:output)
          yield pilot.name, "returns another value than #{shown}\n  #{advice}.", @strict
        elsif pilot.input != reference.input && [pilot, reference].none? { _1.input.empty? }
          yield pilot.name, "got other data from the setup than #{difference(reference, pilot, &:input)}\n  " \
                            "Build the data from `seed` alone.", false
        end
      end
    end

    private

    #: (Meters::Pilot, Meters::Pilot) { (Meters::Pilot) -> String? } -> String
    def difference(reference, pilot)
      ours = yield(reference).to_s.b
      theirs = yield(pilot).to_s.b
      at = (0..ours.bytesize).bsearch { |size| ours.byteslice(0, size + 1) != theirs.byteslice(0, size + 1) } || 0
      width = [reference.name.size, pilot.name.size].max
      "#{reference.name.inspect}#{", from byte #{at}" if at > CONTEXT_BYTES}:\n  " \
        "#{reference.name.ljust(width)}  #{excerpt(ours, at)}\n  #{pilot.name.ljust(width)}  #{excerpt(theirs, at)}"
    end

    #: (String, Integer) -> String
    def excerpt(text, at)
      # A byte that is no text takes four characters to show.
      context = text.dup.force_encoding(Encoding::UTF_8).valid_encoding? ? CONTEXT_BYTES : CONTEXT_BYTES / 4
      from = [at - context, 0].max
      part = Text.printable(text.byteslice(from, 2 * context)).gsub("\n") { "\\n" }
      "#{"..." if from.positive?}#{part}#{"..." if from + (2 * context) < text.bytesize}"
    end
  end
end
