# frozen_string_literal: true

require_relative "block"
require_relative "entry"
require_relative "script"

module Rubylab
  module Worker
    module Scripts
      # Stands in for the benchmark-memory gem.
      module Memory
        # The `x` of `Benchmark.memory { |x| ... }`, and what that returns.
        class Job
          attr_reader :tasks #: Array[Entry]
          attr_reader :wishes #: options

          #: () -> void
          def initialize
            @tasks = []
            @wishes = {}
          end

          #: (?untyped) { () -> untyped } -> void
          def report(label = "", &action)
            tasks << Entry.new(label, action)
          end

          #: (?options) -> void
          def compare!(_order = {}); end

          #: (untyped) -> void
          def hold!(_path)
            wishes[:held] = true
          end

          #: () -> bot
          def entries
            raise NotImplementedError,
                  "under rubylab, Benchmark.memory returns no figures; remove the lines that read them"
          end
          alias comparison entries
        end

        #: (String) -> void
        def self.install(_path)
          Script.benchmark.singleton_class.prepend(self)
        end

        #: (?options) { (Job) -> void } -> Job
        def memory(_options = {})
          job = Job.new
          yield job
          Block.open(:memory, job.tasks, job.wishes) do |block|
            job.tasks.each { |entry| block.offer(entry, &:call) }
          end
          job
        end
      end
    end
  end
end
