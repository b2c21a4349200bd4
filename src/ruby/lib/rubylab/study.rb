# frozen_string_literal: true

require_relative "definition/study"
require_relative "errors"
require_relative "notebook/advisor"
require_relative "notebook/analysis"
require_relative "notebook/progress_bar"
require_relative "profile"
require_relative "profiling/afterwards"
require_relative "profiling/investigation"
require_relative "profiling/measured"
require_relative "quick"
require_relative "result"
require_relative "run/interrupted"
require_relative "run/runner"
require_relative "support/progress"

module Rubylab
  # A study that can run itself. Definition::Study has the methods that define it.
  class Study < Definition::Study
    # Each is called with every study that is defined, so that the command can see those of a file, and give
    # them variants.
    LISTENERS = [] #: Array[^(Study) -> void] # rubocop:disable Style/MutableConstant

    # Measures, appending each round to the file `to` as it ends. Without `to`, the file waits in our data folder for
    # Result#save. `resume: true` goes on with an interrupted `to`. `profile: true`, or a number of seconds, adds
    # a profile of each benchmark.
    #: (?to: path?, ?resume: bool, ?overwrite: bool, ?progress: Support::Progress?, **untyped) -> Result
    def run(to: nil, resume: false, overwrite: false, progress: Notebook::ProgressBar.for_here, **settings)
      raise Error, "to resume, name the interrupted result with `to:`" if resume && !to

      path = to ? to.to_s : scratch_path
      investigation = profiling(settings.delete(:profile), progress || Support::Progress.new)
      running = runner(settings, progress, Notebook::Advisor.new)
      running.run(path, resume:, overwrite:, investigation:)
      measured = Profiling::Measured.new(running.study, running.inputs)
      Result.new(File.expand_path(path), scratch: to.nil?, measured:)
    end

    # What Rubylab.compare does with its study. Without Python to say when it is settled, it runs as any other.
    #: () -> Result
    def run_until_settled
      return run unless Notebook::Analysis.available?

      path = scratch_path
      is_watched = Notebook::ProgressBar.in_kernel? || $stderr.tty?
      progress = is_watched ? Notebook::ProgressBar.for_here : Notebook::ProgressBar.for_installs
      running = runner(Quick.settings(self, settings), progress, Notebook::Advisor.new(quick: !scaled?))
      running.run(path)
      measured = Profiling::Measured.new(running.study, running.inputs)
      Result.new(path, scratch: true, measured:).tap { |result| Quick.print_at_exit(result) }
    rescue Run::Interrupted
      raise Interrupt, "Interrupted."
    end

    #: () -> String
    def inspect = "#{super}\nThis only defines the study. Call `.run` on it to measure."

    # Samples one benchmark, by default the first, under each variant.
    #: (?String?, ?seconds: number, ?to: path?, ?progress: Support::Progress?) -> Profile
    def profile(benchmark = nil, seconds: 2, to: nil, progress: Notebook::ProgressBar.for_here)
      Profile.new(Profiling::Afterwards.profile(self, benchmark, seconds, progress || Support::Progress.new), to&.to_s)
    end

    private

    # A notebook will want to draw the result, so Python gets ready for that while the variants are built.
    #: (options, Support::Progress?, Notebook::Advisor) -> Run::Runner
    def runner(settings, progress, advisor)
      Notebook::Analysis.prepare(drawing: true) if Notebook::ProgressBar.in_kernel?
      Run::Runner.new(self, settings, progress || Support::Progress.new, advisor:)
    end

    #: (Object, Support::Progress) -> Profiling::Investigation?
    def profiling(wanted, progress)
      case wanted
      when nil, false then nil
      when true then Profiling::Investigation.new(nil, progress)
      when Integer, Float then Profiling::Investigation.new(wanted, progress)
      else raise Error, "`profile:` takes true or a number of seconds, not #{wanted.inspect}"
      end
    end

    #: () -> String
    def scratch_path = Result.scratch_path(name)
  end
end
