# frozen_string_literal: true

require_relative "secrets"
require_relative "terms"

module Rubylab
  # A fault that the user can mend: in the study, a file, or the set-up. The message is all that is shown.
  class Error < StandardError
    # Any exception as data. Its `kind` decides the exit status, and the class that the Python package raises for it.
    #: (Exception) -> json_object
    def self.describe(error)
      case error
      when Error then error.to_h
      when Interrupt then { kind: "interrupted", message: error.message }
      when SystemCallError, NoMemoryError then new(error.message.sub(/ @ \w+/, "")).to_h
      else Fault.new(ENV.key?("RUBYLAB_DEBUG") ? error.full_message : "#{error.class}: #{error.message}").to_h
      end
    end

    #: () -> String
    def to_s = Terms.said(Secrets.hide(super.dup.force_encoding(Encoding::UTF_8).scrub))

    #: () -> json_object
    def to_h = { kind: "input", message: }
  end

  # A fault in rubylab itself.
  class Fault < Error
    #: () -> json_object
    def to_h = { kind: "fault", message: }
  end
end
