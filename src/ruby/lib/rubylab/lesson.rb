# frozen_string_literal: true

require_relative "errors"
require_relative "hunt"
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

    # Times a student's stage against the json gem, or against one of our stages. Each of `inputs` is Ruby source for
    # an Array of Strings, by name.
    #: (OwnStage, ?against: Symbol, ?inputs: Hash[String, String], **untyped) -> (Result | Notebook::Display)
    def race(stage, against: :json, inputs: Race::INPUTS, **settings)
      return measure(Race.study(stage, against, inputs), budget: 5, **settings) if stage.correct?

      Race.not_yet
    end

    # Searches for the Strings on which a student's stage loses to the json gem, or to one of our stages.
    #: (OwnStage, ?against: Symbol, **untyped) -> (Hunt | Notebook::Display)
    def hunt(stage, against: :json, **given)
      return Race.not_yet unless stage.correct?

      name, call, options = Race.rival(against)
      options = options.merge(setup: "#{options[:setup]}\n#{stage.loader}\nstrings = data.flatten", max_time: 25,
                              only: Race::ONLY_STRINGS, overwrite: true, **given)
      options.merge!(Lab::SMOKE, { max_time: 0.01 }) if Lab.form == "smoke"
      Hunt.run({ name => call, "yours" => "my_generate(strings)", **options }, nil)
    end

    # The study of a race.
    module Race
      JSON_RELEASE = "3.1.0"
      INPUTS = { "one long text" => "[('a' * 200) + '€' + ('a' * 200)]",
                 "short keys" => "%w[id name created_at user_id title] * 20" }.freeze #: Hash[String, String]
      ONLY_STRINGS = { values: "strings", container: "arrays", depth: 1, width: 8, space: "none" }.freeze #: options
      OUR_STAGES = <<~RUBY
        require "rubylab/teaching/escape"
        Rubylab::Escape::Native.available? or abort "our stages could not be built"
      RUBY
      # A stage answers any other input with nil at once, which would look like a very fast stage.
      REFUSAL = 'my_generate(strings) or raise ArgumentError, "a race needs an Array of Strings in valid UTF-8"'

      #: (OwnStage, Symbol, Hash[String, String]) -> Study
      def self.study(stage, against, inputs)
        name, call, options = rival(against)
        study = Study.new("Your stage against #{name}", **options, setup: "#{options[:setup]}\n#{stage.loader}")
        code = { name => call, "yours" => "my_generate(strings)" }
        inputs.each { |input, source| study.benchmark(input, code:, setup: "strings = #{source}\n#{REFUSAL}") }
        study.tap(&:validate)
      end

      # Its name, its call, and what its processes need.
      #: (Symbol) -> [String, String, options]
      def self.rival(against)
        if against == :json
          options = { gems: { "json" => JSON_RELEASE }, setup: 'require "json"' } #: options
          return ["json #{JSON_RELEASE}", "JSON.generate(strings)", options]
        end

        # Ours is called without Escape.generate's own work, which the student's does not have either.
        number = Escape::STAGES.index(against) or raise Error, "race against one of #{[:json, *Escape::STAGES]}"
        [against.to_s, "Rubylab::Escape::Native.generate(strings, #{number}, 0)", { setup: OUR_STAGES }]
      end

      #: () -> Notebook::Display
      def self.not_yet
        Remark.of(Remark::NEUTRAL, "No race yet", "a stage must give the json gem's bytes before it is timed.")
      end
    end
  end
end
