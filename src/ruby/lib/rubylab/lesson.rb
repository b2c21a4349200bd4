# frozen_string_literal: true

require_relative "errors"
require_relative "lab"
require_relative "study"
require_relative "teaching/escape"
require_relative "teaching/lesson"
require_relative "teaching/lesson/remark"

module Rubylab
  # The part of a lesson that measures. The rest is in teaching/, which knows nothing of studies.
  module Lesson
    # Runs a study. The lab's tests, which only need a lesson to run, get the smallest budget.
    #: (Study, **untyped) -> Result
    def measure(study, **settings)
      settings.merge!(Lab::SMOKE) if Lab.form == "smoke"
      study.run(**settings)
    end

    # Times a student's stage against one of ours, on each of `inputs`: Ruby source for an Array of Strings, by name.
    #: (OwnStage, against: Symbol, inputs: Hash[String, String], ?budget: number) -> (Result | Notebook::Display)
    def race(stage, against:, inputs:, budget: 5)
      unless stage.correct?
        return Remark.of(Remark::NEUTRAL, "No race yet", "a stage must give the json gem's bytes before it is timed.")
      end

      # Ours is called without Escape.generate's own work, which the student's does not have either.
      number = Escape::STAGES.index(against) or raise Error, "race against one of #{Escape::STAGES.inspect}"
      code = { against.to_s => "Rubylab::Escape::Native.generate(strings, #{number}, 0)",
               "yours" => "my_generate(strings)" }
      study = Study.new("Your stage against #{against}", setup: <<~RUBY)
        require "rubylab/teaching/escape"
        Rubylab::Escape::Native.available? or abort "our stages could not be built"
        #{stage.loader}
      RUBY
      # A stage answers any other input with nil at once, which would look like a very fast stage.
      refusal = 'my_generate(strings) or raise ArgumentError, "a race needs an Array of Strings in valid UTF-8"'
      inputs.each { |name, source| study.benchmark(name, code:, setup: "strings = #{source}\n#{refusal}") }
      study.validate
      measure(study, budget:)
    end
  end
end
