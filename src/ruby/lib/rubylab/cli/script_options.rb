# frozen_string_literal: true

module Rubylab
  module CLI
    # The options of a Definition::Benchmarks::Script that say which reports its variants run, and how.
    module ScriptOptions
      # The first two call a report once. ruby-bench calls it again and again, and means it to go on from where it was.
      OF_A_TOOL = { stdlib: { once: true }, memory: { once: true, metric: "allocated_bytes" },
                    ruby_bench: { stateful: true } }.freeze #: Hash[Symbol, options]

      # `reports` gives each variant its block, its report's place in that, and its context of benchmark-driver.
      #: (Hash[String, report]) -> options
      def self.of(reports)
        blocks = reports.values.map(&:first).uniq
        first = blocks.fetch(0)
        seconds = first[:seconds]
        after = reports.select { |_, (block, index)| block[:dependent]&.include?(index) }.keys
        places = reports.transform_values { |block, *| block.slice(:forks, :block, :labels) }
        { block: first[:block], labels: first[:labels], reports: reports.transform_values { |_, index| index },
          places: (places if blocks.size > 1 || first[:forks].any?), after: (after if after.any?), jobs: jobs(reports),
          budget: seconds&.positive? ? seconds * reports.size : nil, ignored: ignored_in(blocks),
          metric: first[:metric], **OF_A_TOOL[first[:tool]].to_h }
      end

      #: (Hash[String, report]) -> Hash[String, Worker::driver_job]?
      def self.jobs(reports)
        return unless reports.values.all? { |block, *| block[:jobs] }

        reports.transform_values do |block, index, context|
          job = block[:jobs].to_a.fetch(index).dup
          job[:prelude] = [context&.fetch(:prelude), job[:prelude]].grep(/\S/).join("\n")
          job
        end
      end

      # A `save!` that joins blocks of this run has done its work.
      #: (Array[Worker::script_block]) -> Array[String]?
      def self.ignored_in(blocks)
        calls = blocks.flat_map { |block| block[:ignored].to_a }.uniq
        calls << "save!" if blocks.one? && blocks.fetch(0)[:saves] && !blocks.fetch(0)[:held]
        calls if calls.any?
      end
      private_class_method :jobs, :ignored_in
    end
  end
end
