# frozen_string_literal: true

# Starts IRuby as the lab's Ruby kernel. This file sets no local variable: the cells share its binding.

require "iruby"
require "iruby/application"

# A block is measured from its source, which Ruby keeps only for code that is compiled after this.
RubyVM.keep_script_lines = true
autoload :Rubylab, "rubylab"

# What the lab changes in IRuby.
module LabKernel
  # IRuby runs cells inside one object. There `class Order` has no name that Marshal could use, and `class String` makes
  # a new class. At the real top level they mean what they do in a file.
  module TopLevel
    def initialize
      super
      @workspace = IRB::WorkSpace.new(TOPLEVEL_BINDING.dup)
      @irb = IRB::Irb.new(@workspace)
      IRB.conf[:MAIN_CONTEXT] = @irb.context
    end

    # Our own errors say all that there is to say, and the lines of the gem that led to them would bury that.
    def eval(...)
      LabKernel.interruptible { super }
    rescue StandardError, Interrupt => e
      e.set_backtrace(e.backtrace.grep(/\A\(irb\)/)) if e.is_a?(Interrupt) || e.class.name&.start_with?("Rubylab::")
      raise
    end
  end

  # IRuby sends no reply if a cell's value fails to show itself, and the notebook then waits for ever.
  module SafeDisplay
    def display(...)
      LabKernel.interruptible { super }
    rescue StandardError, Interrupt => e
      raise if LabKernel.interruptible?

      { "text/plain" => e.is_a?(Interrupt) ? "Interrupted." : "It cannot be shown: #{e.message.scrub}" }
    end
  end

  # A message has several parts. One that is cut short takes the next message with it, and the parts of two
  # threads' messages would be mixed.
  module WholeMessages
    SENDING = Mutex.new

    def send(...) = Thread.handle_interrupt(Object => :never) { SENDING.synchronize { super } }
  end

  def self.interruptible? = @interruptible

  def self.interruptible
    before = @interruptible
    @interruptible = true
    yield
  ensure
    @interruptible = before
  end

  # A shell starts a background job with SIGINT ignored, and every process below it inherits that.
  Signal.trap("INT") { Thread.main.raise(Interrupt, "Interrupted.") if interruptible? }
  IRuby::PlainBackend.prepend(TopLevel)
  IRuby::Display.singleton_class.prepend(SafeDisplay)
  IRuby::Session.prepend(WholeMessages)
end

IRuby::Application.instance.tap(&:setup).run
