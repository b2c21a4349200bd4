# frozen_string_literal: true

require_relative "../errors"
require_relative "ruby_frames"

module Rubylab
  module Profiling
    # Picks from YJIT's several hundred counters those that explain a slow call.
    module Yjit
      # With a `before_each` the counters are read round every call. Past 30 calls YJIT would compile that reading.
      MAX_CALLS = 20
      MAX_SITES = 20
      # The counters that say why a guard failed.
      REASON = /\A(guard_|opt_|leave_se|[gs]etivar_(se|frozen|not)|setlocal|getblockparam|expandarray|splatkw|objto)/ #: Regexp

      # The subject's Ruby has the flags of Worker::YjitCounters.
      #: (Subject) -> json_object
      def self.record(subject)
        calls = [subject.batch, MAX_CALLS].min
        count = subject.worker.observe(:yjit, calls) #: Worker::yjit_count
        totals = count[:totals]
        raise Error, "this build of Ruby keeps no such statistics" unless totals.key?(:side_exit_count)

        per_call = count[:growth].to_h { |name, value| [name.to_s, value.fdiv(calls)] }
        { compiled_methods: totals[:compiled_iseq_count], code_bytes: totals[:inline_code_size],
          side_exits: per_call.fetch("side_exit_count", 0.0),
          reasons: per_call.select { |name, _| name.match?(REASON) },
          invalidations: per_call.fetch("invalidation_count", 0.0), invalidations_in_all: totals[:invalidation_count],
          invalidated_by: per_call.select { |name, _| name.start_with?("invalidate_") },
          sites: sites(count[:exits], subject.places, calls) }
      end

      #: (Array[Worker::side_exit], Places, Integer) -> Array[json_object]
      def self.sites(exits, places, calls)
        exits.max_by(MAX_SITES, &:last).map do |method, file, line, instruction, count|
          { method: RubyFrames.name(method), **places.record(file, line), instruction:, exits: count.fdiv(calls) }
        end
      end
      private_class_method :sites
    end
  end
end
