# frozen_string_literal: true

require_relative "../scripts/block"
require_relative "../scripts/entry"
require_relative "report"
require_relative "suites"

module Rubylab
  module Worker
    # Stands in for the benchmark-ips gem, so that a script which was written for it runs unchanged.
    module Ips
      # The `x` of `Benchmark.ips { |x| ... }`. It collects reports and settings, and writes no file.
      class Job
        # @rbs @time: number?
        # @rbs @warmup: number?
        # @rbs @run_single: bool
        # @rbs @json: bool
        # @rbs @full_report: Report?

        DEFAULT_WARMUP = 2
        DEFAULT_TIME = 5
        DEFAULT_CONFIDENCE = 95
        MIN_LABEL_WIDTH = 20
        SETTINGS = %i[warmup time iterations stats confidence suite].freeze #: Array[Symbol]

        attr_reader :list #: Array[Scripts::Entry]
        attr_reader :suite #: Suites
        attr_reader :compare #: bool
        attr_reader :timing #: Hash[Scripts::Entry, Integer]
        # The file by which `save!` or `hold!` joins this block to others.
        attr_reader :held_path #: String?
        attr_writer :time, :warmup #: number?
        attr_accessor :iterations, :stats, :confidence, :quiet, :hold #: untyped
        # Nil until it has run.
        attr_reader :block #: Scripts::Block?

        #: (?untyped) -> void
        def initialize(_options = nil)
          @list = []
          @suite = Suites.new
          @timing = Hash.new(1)
          @time = @warmup = @held_path = @full_report = @block = nil
          @compare = @run_single = @json = @quiet = false
          @iterations = 1
          @stats = :sd
          @confidence = DEFAULT_CONFIDENCE
        end

        #: (?untyped, ?untyped) ?{ () -> untyped } -> Job
        def report(label = "", source = nil, &block)
          if block.nil? == source.nil?
            raise ArgumentError,
                  "report #{label.inspect} needs a block or a string, not both"
          end

          action = source || block
          list << Scripts::Entry.new(label, action, counted: action.respond_to?(:arity) && action.arity.positive?)
          self
        end
        alias item report

        #: (options) -> void
        def config(options)
          SETTINGS.each { |name| __send__("#{name}=", options[name]) if options[name] }
          self.quiet = options[:quiet] if options.key?(:quiet)
        end

        #: () -> number
        def time
          @time || DEFAULT_TIME
        end

        #: () -> number
        def warmup
          @warmup || DEFAULT_WARMUP
        end

        #: () -> Integer
        def max_width
          [MIN_LABEL_WIDTH, *list.map { |entry| entry.label.size }].max.to_i
        end

        #: (untyped) -> void
        def suite=(hooks)
          suite << hooks
        end

        #: (?order: Symbol) -> void
        def compare!(order: :fastest)
          raise ArgumentError, "Unknown order: #{order.inspect}" unless %i[fastest baseline].include?(order)

          @compare = true
        end
        alias compare? compare

        #: (path) -> void
        def save!(path)
          @held_path = File.expand_path(path.to_s)
          @run_single = false
        end

        #: (path) -> void
        def hold!(path)
          save!(path)
          @run_single = true
        end

        #: (?untyped) -> void
        def json!(_path = nil)
          @json = true
        end

        #: () -> bool
        def hold?
          !held_path.nil?
        end

        #: () -> bool
        def run_single?
          @run_single
        end

        #: () -> bool
        def json?
          @json
        end

        #: () -> Report
        def full_report
          @full_report ||= Report.new(self)
        end

        # Hands the reports to the worker, which may never return.
        #: () -> void
        def run
          wishes = { seconds: seconds, joined_by: held_path, held: run_single?, saves: hold?, ignored: ignored }
          Scripts::Block.open(:ips, list, wishes) do |opened|
            @block = opened
            suite.replay(self) { |entry| opened.offer(entry) }
          end
        end
        alias run_benchmark run

        # The gem's other steps, for a script that takes them one by one.
        #: () -> void
        def run_warmup; end
        alias load_held_results run_warmup
        alias save_held_results run_warmup
        alias clear_held_results run_warmup
        alias run_comparison run_warmup
        alias generate_json run_warmup

        #: () -> bool
        def all_results_have_been_run?
          true
        end

        # The time that the script would spend on each report, if it says so.
        #: () -> number?
        def seconds
          (time.to_f + warmup.to_f) * Float(iterations) if @time || @warmup
        end

        # What the script asked for that has no effect here.
        #: () -> Array[String]
        def ignored
          asked = { "json!" => json?, "stats" => stats != :sd, "confidence" => confidence != DEFAULT_CONFIDENCE,
                    "iterations" => iterations != 1, "SHARE" => ENV.key?("SHARE") || ENV.key?("SHARE_URL") }
          asked.select { |_, given| given }.keys
        end
      end
    end
  end
end
