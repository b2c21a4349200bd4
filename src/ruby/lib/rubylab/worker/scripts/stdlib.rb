# frozen_string_literal: true

require_relative "block"
require_relative "entry"
require_relative "script"

module Rubylab
  module Worker
    module Scripts
      # Stands in for `bm`, `bmbm` and `benchmark` of the standard library's Benchmark. Each report holds its own loop.
      module Stdlib
        FIGURES = %i[utime stime cutime cstime real total label to_a to_h].freeze #: Array[Symbol]

        # The `x` of `Benchmark.bm { |x| ... }`.
        class Reports
          # @rbs @on_report: ^(Entry) -> untyped

          attr_reader :list #: Array[untyped]
          attr_reader :width #: Integer

          #: () { (Entry) -> untyped } -> void
          def initialize(&on_report)
            @on_report = on_report
            @list = []
            @width = 0
          end

          #: (?untyped, *untyped) { () -> untyped } -> untyped
          def report(label = "", *_format, &action)
            @width = [width, label.to_s.size].max
            list << @on_report.call(Entry.new(label, action))
            list.last
          end
          alias item report
        end

        # A script may call these on the module, or include it.
        #: (String) -> void
        def self.install(_path)
          Script.benchmark.prepend(self)
          Script.benchmark.singleton_class.prepend(self)
        end

        # A Benchmark::Tms. A report that was passed over is run after all if the script reads one of its figures.
        #: (Block, Entry) -> untyped
        def self.times_of(block, entry)
          benchmark = Script.benchmark #: untyped
          measured = block.offer(entry) { |call| benchmark.measure(entry.label) { call.call } }
          return measured if measured

          times = benchmark::Tms.new
          FIGURES.each do |name|
            times.define_singleton_method(name) do
              measured ||= benchmark.measure(entry.label, &entry.action)
              measured.__send__(name)
            end
          end
          times
        end

        # A report runs as soon as it is named, with the script's own code between one and the next.
        #: (*untyped) { (Reports) -> void } -> Array[untyped]
        def benchmark(*_layout)
          Block.open(:stdlib) do |block|
            reports = Reports.new { |entry| Stdlib.times_of(block, entry) }
            yield reports
            reports.list
          end
        end
        alias bm benchmark

        #: (*untyped) { (Reports) -> void } -> Array[untyped]
        def bmbm(*_layout)
          entries = [] #: Array[Entry]
          reports = Reports.new { |entry| (entries << entry) && reports }
          yield reports
          Block.open(:stdlib, entries) do |block|
            block.rehearse
            entries.map { |entry| Stdlib.times_of(block, entry) }
          end
        end
      end
    end
  end
end
