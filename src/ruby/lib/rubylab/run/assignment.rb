# frozen_string_literal: true

require "fileutils"
require_relative "../definition/benchmarks/script"
require_relative "../toolchain/cache"
require_relative "../toolchain/environment"

module Rubylab
  module Run
    # One benchmark of Ruby code as one variant's workers get it, with its paths led to that variant's own code.
    class Assignment
      # @rbs @benchmark: Definition::Benchmarks::InWorker

      attr_reader :launch #: Toolchain::Launch

      #: (Definition::Benchmarks::InWorker, Toolchain::Launch) -> void
      def initialize(benchmark, launch)
        @benchmark = benchmark
        @launch = launch
      end

      # The user's source, so that an error can point at their own line.
      #: () -> Array[Definition::Source]
      def sources = @benchmark.sources(@launch.variant).map { |source| source.moved { |text| @launch.relocate(text) } }

      #: () -> Processes::WorkerProcess
      def start_worker = @launch.start_worker(variables)

      #: (Toolchain::Parents) -> Processes::WorkerProcess
      def start_worker_from(parents) = @launch.start_worker(variables, parents:)

      # Does not wait, so that the parents of several variants can start at once.
      #: (Toolchain::Parents) -> void
      def start_parent(parents) = parents.of(@launch, @launch.invocation(parents.prefix, variables))

      #: (Array[String], Array[String]) -> Processes::WorkerProcess
      def start_observed_worker(tool, more_flags) = @launch.start_observed_worker(variables, tool, more_flags)

      #: (Array[String]) -> Processes::WorkerProcess
      def start_bare_worker(prefix) = @launch.start_bare_worker(variables, prefix)

      # Only a `pilot` watches for variables that were withheld, since that slows each reading of one.
      #: (seed: Integer, unroll: bool, pilot: bool, ?ballast: Worker::ballast?) -> Worker::job
      def job(seed:, unroll:, pilot:, ballast: nil)
        work = relocate(@benchmark.work(@launch.variant, seed:, unroll:))
        withheld = pilot ? @launch.withheld_variables : [] #: Array[String]
        replay = relocate(@benchmark.replay(@launch.variant))
        work.merge(script: script_job, parcel:, replay:, withheld:, fresh: @benchmark.fresh_inputs, ballast:)
      end

      private

      # A script with an inline bundle may have to install it.
      #: () -> env
      def variables
        script = @benchmark
        script.is_a?(Definition::Benchmarks::Script) && script.inline_bundle? ? Toolchain::Environment.network : {}
      end

      #: (untyped) -> untyped
      def relocate(value)
        case value
        when String then @launch.relocate(value)
        when Hash then value.transform_values { |item| relocate(item) }
        when Array then value.map { |item| relocate(item) }
        else value
        end
      end

      # Libraries are found as the variant finds them. It takes this process's gems only where it has no say itself.
      #: () -> Worker::parcel?
      def parcel
        given = @benchmark.parcel(@launch.variant)
        return unless given

        gems = @launch.gems
        chosen = (gems.own + gems.dependencies).map(&:name)
        inherited = @launch.ruby.running? && !@launch.gemfile ? given[:gems] : [] #: Array[Worker::loaded_gem]
        own = given.dup #: untyped
        %i[load_path requires implied].each { |key| own[key] = relocate(own[key]) }
        own[:gems] = inherited.reject { |gem| chosen.include?(gem[:name]) }
        releases = gems.own.reject(&:revision).map(&:name)
        own[:own_library] = ["#{@launch.working_folder}/", releases, gems.folders_in_working_copy] if releases.any?
        own
      end

      #: () -> Worker::script_job?
      def script_job
        script = @benchmark
        return unless script.is_a?(Definition::Benchmarks::Script)

        path = @launch.side.place_script(script.origin, script.path)
        arguments = script.arguments.map { |word| @launch.relocate(word) }
        elsewhere = @launch.gems.own.reject { |gem| gem.revision && path.start_with?(@launch.gems.checkout&.root.to_s) }
        own_folders = elsewhere.any?(&:revision) ? @launch.gems.folders_in_working_copy : [] #: Array[String]
        place = script.place(@launch.variant)
        place[:job] = relocate(place[:job]) if place
        { path:, arguments:, place:, tools: script.tools, gems: elsewhere.map(&:name), own_folders:,
          inline: script.inline_bundle? ? inline_job(script) : nil }
      end

      #: (Definition::Benchmarks::Script) -> Worker::inline_job
      def inline_job(script)
        gems = @launch.gems
        home = Toolchain::Cache.fetch("bundles", "inline", @launch.ruby.identity) { |folder| FileUtils.mkdir_p(folder) }
        { home:, locks: script.locks(@launch.variant).map { |text| lock_file(text) }, swaps: gems.swaps,
          added: gems.named.map(&:name), dependency_paths: gems.dependencies.reject(&:default?).flat_map(&:load_path) }
      end

      #: (String) -> String
      def lock_file(text)
        folder = Toolchain::Cache.fetch("scripts", "lock", [text]) do |place|
          FileUtils.mkdir_p(place)
          File.write(File.join(place, "Gemfile.lock"), text)
        end
        File.join(folder, "Gemfile.lock")
      end
    end
  end
end
